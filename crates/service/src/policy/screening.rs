//! How private a copy is. Admitting a copy and reading the live clipboard both ask here.

use cliplog_formats::{Content, Format, RawValue};
use cliplog_protocol::model::Effect;

use super::addresses;
use super::extensions::password_manager_at;
use super::in_force::Policy;
use crate::rules::{Subject, fired_trigger};

const SCREENING: &[Effect] = &[Effect::Forget, Effect::Hide];

/// From the least private to the most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Privacy {
    /// Guests see it, with its credentials masked.
    #[default]
    Open,
    /// It is stored, and guests see nothing of it.
    Hidden,
    /// It is not stored, and guests see nothing of it.
    Withheld,
}

/// What screening makes of a copy, and why.
#[derive(Default)]
pub(super) struct Finding {
    pub privacy: Privacy,
    /// What `cliplog try` says of it.
    pub cause: Option<String>,
    pub holds_api_key: bool,
}

/// What a copy says of itself, beside its content.
#[derive(Clone, Default)]
pub(crate) struct Labels {
    pub is_marked: bool,
    /// It lies on another device.
    pub is_remote: bool,
    /// As [`app_names`] gives them.
    pub app_names: Option<String>,
    /// The page that a browser's copy came from.
    pub address: Option<String>,
    /// That page was in a private window.
    pub is_private_window: bool,
}

/// What rules by application are matched against. macOS translates a name, and never a bundle id.
pub(crate) fn app_names(name: Option<&str>, id: Option<&str>) -> Option<String> {
    let names = Vec::from_iter(name.into_iter().chain(id));
    (!names.is_empty()).then(|| names.join("\n"))
}

impl Labels {
    /// The address that may be recorded with `content`.
    pub fn source_of(&self, content: &Content) -> Option<String> {
        if self.is_private_window {
            return None;
        }
        let in_html = || Some(content.get(Format::Html)?.source_address()?.to_owned());
        self.address.clone().or_else(in_html)
    }
}

impl Policy {
    /// Why a copy is withheld whatever it holds, so that it need not be fetched.
    pub fn reason_to_withhold(&self, labels: &Labels) -> Option<String> {
        if labels.is_remote {
            return Some("it came by Universal Clipboard, which drops a password's marker".into());
        }
        if labels.is_marked {
            return Some("its application marked it as a password".into());
        }
        if self.config.ignores(labels.app_names.as_deref()) {
            return Some("it came from an application in ignored_apps".into());
        }
        let manager = password_manager_at(labels.address.as_deref()?)?;
        Some(format!("it came from the browser extension of {manager}"))
    }

    /// One that would be forgotten or hidden as a copy is not kept beside another.
    pub(super) fn address_to_keep(&self, address: &str) -> Option<String> {
        let address = addresses::to_keep(address).filter(|_| self.config.record_source)?;
        let is_open = self.screen(&Content::from_text(address.clone()), None).privacy == Privacy::Open;
        is_open.then_some(address)
    }

    /// Drops those that hold the API key, since they can hold more than the copy's text shows.
    pub(super) fn screen_app_formats(&self, formats: &mut Vec<RawValue>) {
        let Some(access) = &self.preferences.access else { return };
        if formats.is_empty() {
            return;
        }
        let in_utf16 = Vec::from_iter(access.key.encode_utf16().flat_map(u16::to_le_bytes));
        let holds = |format: &RawValue, key| memchr::memmem::find(&format.bytes, key).is_some();
        formats.retain(|format| !holds(format, access.key.as_bytes()) && !holds(format, &in_utf16));
    }

    /// What the triggers with these effects are tested on. Credentials are sought only where one asks.
    pub(super) fn subject<'c>(
        &self,
        content: &'c Content,
        app: Option<&str>,
        effects: &[Effect],
    ) -> Subject<'c> {
        let has_credential =
            self.rules.asks_for_credentials(effects) && self.credentials.detects_in_content(content);
        Subject::of(content, app, has_credential)
    }

    /// The same for the text that was recognised in an image of `size` bytes.
    pub(super) fn subject_in_image<'c>(
        &self,
        text: &'c Content,
        size: u64,
        app: Option<&str>,
        effects: &[Effect],
    ) -> Subject<'c> {
        let has_credential =
            self.rules.asks_for_credentials(effects) && self.credentials.detects_in_recognised(&text.text());
        Subject::of(text, app, has_credential).in_image(size)
    }

    pub(super) fn screen(&self, content: &Content, app: Option<&str>) -> Finding {
        if self.config.ignores(app) {
            return Finding { privacy: Privacy::Withheld, ..Finding::default() };
        }
        if self.holds_api_key(content) {
            let cause = Some("it holds the API key".into());
            return Finding { privacy: Privacy::Withheld, cause, holds_api_key: true };
        }
        if self.rules.is_empty() {
            return Finding::default();
        }
        self.screen_by_triggers(&self.subject(content, app, SCREENING))
    }

    /// Recognition makes mistakes, so a key or a credential in an image hides it, and erases nothing.
    pub(super) fn screen_recognised(&self, text: &Content, size: u64, app: Option<&str>) -> Finding {
        let subject = self.subject_in_image(text, size, app, SCREENING);
        let mut finding = self.screen_by_triggers(&subject);
        let shows_api_key = self.is_api_key_in(&subject.text.replace(' ', ""));
        if shows_api_key || self.credentials.are_in_recognised(&subject.text) {
            finding.privacy = finding.privacy.max(Privacy::Hidden);
        }
        finding
    }

    fn screen_by_triggers(&self, subject: &Subject) -> Finding {
        for (effect, privacy) in [(Effect::Forget, Privacy::Withheld), (Effect::Hide, Privacy::Hidden)] {
            if let Some((trigger, _)) = self.rules.matching(subject, &[effect]).next() {
                let cause = Some(fired_trigger(trigger, effect));
                return Finding { privacy, cause, holds_api_key: false };
            }
        }
        Finding::default()
    }

    fn holds_api_key(&self, content: &Content) -> bool {
        let mut texts = content.iter().filter_map(|value| value.decode().ok());
        self.preferences.access.is_some() && texts.any(|text| self.is_api_key_in(&text))
    }

    fn is_api_key_in(&self, text: &str) -> bool {
        self.preferences.access.as_ref().is_some_and(|access| text.contains(&access.key))
    }
}
