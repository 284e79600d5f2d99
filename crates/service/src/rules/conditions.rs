//! Which triggers a copy matches.

use std::borrow::Cow;

use cliplog_formats::{Content, Format, Kind};
use cliplog_protocol::model::{Effect, ListedRule, Rule, Trigger};

use super::rule_set::RuleSet;
use crate::settings::AppName;

/// What the conditions of triggers are tested on.
pub(crate) struct Subject<'c> {
    pub text: Cow<'c, str>,
    markup: Vec<Cow<'c, str>>,
    kind: Kind,
    size: u64,
    app: Option<AppName>,
    has_credential: bool,
    /// The other conditions have been tested before, so only a trigger that reads the text can match.
    is_recognised: bool,
}

impl<'c> Subject<'c> {
    pub fn of(content: &'c Content, app: Option<&str>, has_credential: bool) -> Self {
        let markup = [Format::Html, Format::Rtf].map(|format| content.get(format)?.decode().ok());
        Self {
            text: content.text(),
            markup: markup.into_iter().flatten().collect(),
            kind: content.kind(),
            size: content.size() as u64,
            app: app.map(AppName::new),
            has_credential,
            is_recognised: false,
        }
    }

    /// Takes the text for what was recognised in an image of `size` bytes.
    pub fn in_image(self, size: u64) -> Self {
        Self { kind: Kind::Image, size, is_recognised: true, ..self }
    }
}

pub(crate) fn reads_text(trigger: &Trigger) -> bool {
    trigger.regex.is_some() || trigger.credential
}

impl RuleSet {
    pub fn asks_for_credentials(&self, effects: &[Effect]) -> bool {
        self.triggers().any(|(_, trigger)| trigger.credential && effects.contains(&trigger.effect))
    }

    /// Whether any rule could pin or change a copy.
    pub fn may_act_on_copies(&self) -> bool {
        self.iter().any(|listed| match &listed.named.rule {
            Rule::Abbreviation(_) => true,
            Rule::Trigger(trigger) => matches!(trigger.effect, Effect::Pin | Effect::Run),
            Rule::Action(_) => false,
        })
    }

    /// The triggers with one of `effects` that match, in the order of firing.
    pub fn matching(
        &self,
        subject: &Subject,
        effects: &[Effect],
    ) -> impl Iterator<Item = (&ListedRule, &Trigger)> {
        self.triggers()
            .filter(|(_, trigger)| effects.contains(&trigger.effect) && self.matches(trigger, subject))
    }

    fn matches(&self, trigger: &Trigger, subject: &Subject) -> bool {
        let sizes = trigger.min_size.unwrap_or(0)..=trigger.max_size.unwrap_or(u64::MAX);
        let is_from = |name: &str| subject.app.as_ref().is_some_and(|app| AppName::new(name).names(app));
        (reads_text(trigger) || !subject.is_recognised)
            && (subject.has_credential || !trigger.credential)
            && sizes.contains(&subject.size)
            && trigger.kind.is_none_or(|kind| kind == subject.kind)
            && trigger.app.as_deref().is_none_or(is_from)
            && self.regex_matches(trigger, subject)
    }

    fn regex_matches(&self, trigger: &Trigger, subject: &Subject) -> bool {
        let Some(source) = &trigger.regex else { return true };
        let Some(regex) = self.regex(source) else { return false };
        // What must be kept out or hidden may stand in the markup alone.
        let reads_markup = matches!(trigger.effect, Effect::Forget | Effect::Hide);
        let is_in_markup = || subject.markup.iter().any(|markup| regex.is_match(markup));
        regex.is_match(&subject.text) || (reads_markup && is_in_markup())
    }
}
