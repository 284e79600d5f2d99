//! Whether what the clipboard holds now may be read.

use cliplog_formats::Content;
use cliplog_store::Actor;

use super::audience::View;
use crate::outcome::Outcome;
use crate::policy::screening::{Labels, Privacy};

/// What the clipboard knows of its copy beside the bytes.
pub(crate) struct LiveCopy {
    pub labels: Labels,
    /// The daemon itself owns the clipboard.
    pub is_served: bool,
    pub placed_by: Actor,
    /// Its entry was to be hidden, which must hold even where it gets none.
    pub was_placed_hidden: bool,
    /// `None` where capture has not come to it yet.
    pub outcome: Option<Outcome>,
}

/// What the history knows of a live copy.
pub(crate) struct LiveFacts {
    pub entry: EntryState,
    /// Its entry holds all of it, and guests may read that in full.
    pub is_allowed: bool,
    pub repeats_hidden: bool,
    /// The texts that were recognised in its image.
    pub recognised: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EntryState {
    Unrecorded,
    Open,
    Hidden,
    Erased,
}

impl View {
    /// Whether it is withheld whatever its bytes are, so that they need not be fetched.
    pub fn withholds_unread(&self, live: &LiveCopy) -> bool {
        if !self.is_guest() {
            // The owner may paste what cliplog itself concealed, and never a password manager's copy.
            return live.labels.is_marked && !live.is_served;
        }
        self.policy.reason_to_withhold(&live.labels).is_some()
            || matches!(live.outcome, Some(Outcome::Withheld))
    }

    /// Judges the bytes themselves, so that it holds during a pause and ahead of capture.
    pub fn live_privacy(
        &self,
        live: &LiveCopy,
        content: &Content,
        facts: &LiveFacts,
        repeats_withheld: bool,
    ) -> Privacy {
        let screened = self.policy.screen(content, live.labels.app_names.as_deref()).privacy;
        // A guest's own text must read the same whether or not it matches something private.
        let is_guests_own = live.placed_by == Actor::Guest;
        let was_withheld =
            matches!(live.outcome, Some(Outcome::Withheld)) || facts.entry == EntryState::Erased;
        if screened == Privacy::Withheld || was_withheld || (repeats_withheld && !is_guests_own) {
            return Privacy::Withheld;
        }
        let is_hidden = match facts.entry {
            EntryState::Unrecorded => {
                screened == Privacy::Hidden
                    || live.was_placed_hidden
                    || (facts.repeats_hidden && !is_guests_own)
            }
            // An entry decides for itself, since it can have been unhidden.
            state => state == EntryState::Hidden,
        };
        let has_credential = |text: &String| self.policy.credentials.are_in_recognised(text);
        let shows_credential = !facts.is_allowed && facts.recognised.iter().any(has_credential);
        if is_hidden || shows_credential { Privacy::Hidden } else { Privacy::Open }
    }
}
