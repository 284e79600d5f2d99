//! How private a copy is. Admitting a copy and reading the live clipboard both ask here.

use cliplog_formats::Content;
use cliplog_protocol::model::Effect;

use super::in_force::Policy;
use crate::rules::Subject;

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

#[derive(Default)]
pub(super) struct Finding {
    pub privacy: Privacy,
    /// What `cliplog try` says of it.
    pub cause: Option<String>,
    pub holds_api_key: bool,
}

impl Policy {
    /// Whether a copy is withheld by its listing alone, so that it need not be fetched.
    pub fn withholds_unread(&self, is_marked: bool, app: Option<&str>) -> bool {
        is_marked || self.config.ignores(app)
    }

    pub(super) fn screen(&self, content: &Content, app: Option<&str>) -> Finding {
        if self.withholds_unread(false, app) {
            return Finding { privacy: Privacy::Withheld, ..Finding::default() };
        }
        if self.holds_api_key(content) {
            let cause = Some("it holds the API key".into());
            return Finding { privacy: Privacy::Withheld, cause, holds_api_key: true };
        }
        if self.rules.is_empty() {
            return Finding::default();
        }
        self.screen_by_triggers(&Subject::of(content, app))
    }

    /// Recognition makes mistakes, so a key or a credential in an image hides it, and erases nothing.
    pub(super) fn screen_recognised(&self, subject: &Subject) -> Finding {
        let mut finding = self.screen_by_triggers(subject);
        // Recognition puts stray spaces in long strings, as in `postgres: //`.
        let readings = [subject.text.to_string(), subject.text.replace(' ', "")];
        let is_secret = |text: &String| self.credentials.are_in(text) || self.is_api_key_in(text);
        if readings.iter().any(is_secret) {
            finding.privacy = finding.privacy.max(Privacy::Hidden);
        }
        finding
    }

    fn screen_by_triggers(&self, subject: &Subject) -> Finding {
        for (effect, privacy) in [(Effect::Forget, Privacy::Withheld), (Effect::Hide, Privacy::Hidden)] {
            if let Some((trigger, _)) = self.rules.matching(subject, &[effect]).next() {
                let cause = Some(format!("trigger {}: {effect}", trigger.named.name));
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
