//! What `admit` is asked, and what it answers.

use std::ops::Deref;

use cliplog_formats::{Content, RawValue};
use cliplog_protocol::model::EntryId;
use cliplog_protocol::time::Micros;
use cliplog_store::Actor;

use super::screening::{Privacy, app_names};
use crate::rules::{Assignment, StoredVariable};

/// Every way in.
#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    /// An application copied it while the daemon was watching.
    Copied,
    /// It was on the clipboard when the daemon began to watch.
    Found,
    /// A copy that has been admitted, once more with its application's own formats.
    Completed,
    Written(Actor),
    /// An entry, put back as it is.
    Restored(Actor),
    /// The texts of entries, joined.
    Merged(Actor),
    Edited(Actor),
    Imported,
    /// It comes from another device, where the rules have had their turn.
    Synced(Actor),
    /// The owner runs this action on it.
    Action(String),
    /// Text that was read in an image of this many bytes.
    Recognised(u64),
}

impl Source {
    pub fn actor(&self) -> Actor {
        match *self {
            Self::Written(actor)
            | Self::Restored(actor)
            | Self::Merged(actor)
            | Self::Edited(actor)
            | Self::Synced(actor) => actor,
            Self::Copied
            | Self::Found
            | Self::Completed
            | Self::Imported
            | Self::Action(_)
            | Self::Recognised(_) => Actor::Owner,
        }
    }

    /// Whether another application put it on the clipboard.
    pub fn is_desktop(&self) -> bool {
        matches!(self, Self::Copied | Self::Found)
    }
}

/// Something that has come in, and has not been judged.
pub(crate) struct Arrival {
    pub content: Content,
    pub source: Source,
    pub app: Option<String>,
    /// Its bundle id, which rules match and which is not stored.
    pub app_id: Option<String>,
    /// The page that it came from.
    pub address: Option<String>,
    pub app_formats: Vec<RawValue>,
    /// The entry that it is, where it comes from the history.
    pub entry: Option<EntryId>,
    /// It is at least as private as what it repeats, or is made from.
    pub known_as: Privacy,
}

impl Arrival {
    pub fn new(content: Content, source: Source) -> Self {
        Self {
            content,
            source,
            app: None,
            app_id: None,
            address: None,
            app_formats: Vec::new(),
            entry: None,
            known_as: Privacy::Open,
        }
    }

    pub(super) fn app_names(&self) -> Option<String> {
        app_names(self.app.as_deref(), self.app_id.as_deref())
    }
}

/// What `admit` may ask about the history. Where it cannot be read, the answer is the more private one.
pub(crate) trait Facts {
    fn now(&self) -> Micros;
    fn variable(&self, name: &str) -> Option<StoredVariable>;
    fn secret(&self, name: &str) -> Option<String>;
    fn is_hidden(&self, id: EntryId) -> bool;
    /// Whether a hidden entry holds any of these bytes.
    fn repeats_hidden(&self, content: &Content) -> bool;
    /// The same, leaving earlier values aside.
    fn repeats_hidden_present_value(&self, content: &Content) -> bool;
}

/// A decision that `admit` has made. Nothing else can make or change one.
pub(crate) struct Verdict(pub(super) Decision);

/// A verdict's fields. They stand apart so that any module can read them, and none can build a verdict.
pub(crate) struct Decision {
    pub arrival: Arrival,
    pub privacy: Privacy,
    pub holds_api_key: bool,
    pub is_paused: bool,
    pub effects: Effects,
}

/// What the rules other than forget and hide make of a copy.
#[derive(Default)]
pub(crate) struct Effects {
    /// Whose pin it gets.
    pub pin: Option<Actor>,
    pub expires_at: Option<Micros>,
    /// What replaces the copy on the clipboard.
    pub result: Option<Content>,
    pub result_privacy: Privacy,
    /// A guest's rule had a hand in the result, so that it may be a guess at something private.
    pub is_result_by_guest: bool,
    pub assignments: Vec<Assignment>,
    pub fired: Vec<String>,
    pub failures: Vec<String>,
}

impl Deref for Verdict {
    type Target = Decision;

    fn deref(&self) -> &Decision {
        &self.0
    }
}

impl Decision {
    pub fn content(&self) -> &Content {
        &self.arrival.content
    }

    pub fn actor(&self) -> Actor {
        self.arrival.source.actor()
    }

    /// Who chose the result's text, or else the copy's.
    pub fn author(&self) -> Actor {
        if self.effects.result.is_some() && self.effects.is_result_by_guest {
            Actor::Guest
        } else {
            self.actor()
        }
    }

    /// Whether it may be stored.
    pub fn is_kept(&self) -> bool {
        self.privacy != Privacy::Withheld && !self.is_paused
    }

    /// The result, where that may be stored.
    pub fn kept_result(&self) -> Option<&Content> {
        self.effects.result.as_ref().filter(|_| !self.is_concealed())
    }

    pub fn is_hidden(&self) -> bool {
        self.privacy == Privacy::Hidden || self.effects.result_privacy == Privacy::Hidden
    }

    /// Whether a hidden entry of the same text hides it too. Not so for a guest's, or it could test a guess.
    pub fn inherits_hiding(&self) -> bool {
        self.actor() == Actor::Owner
    }

    /// Whether what the clipboard then holds is marked as a password, and withheld from guests.
    pub fn is_concealed(&self) -> bool {
        self.privacy == Privacy::Withheld || self.effects.result_privacy == Privacy::Withheld
    }
}
