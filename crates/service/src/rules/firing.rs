//! What the rules make of one copy. Nothing is changed here; the caller carries the effects out.

use std::borrow::Cow;

use cliplog_formats::{Content, Format};
use cliplog_store::Micros;

use super::book::{Book, label};
use super::template::{self, Piece};
use super::{TEXT_LIMIT, TOO_LONG, steps};
use crate::config::names_app;
use crate::model::{Effect, Holding, Rule, RuleKind, Step, Trigger};
use crate::variables::{Assignment, appended, check_size};

/// Each can hold 1 MiB until the copy is recorded.
const ASSIGNMENT_LIMIT: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    All,
    /// Forget and hide triggers only.
    Privacy,
}

pub(crate) trait Surroundings {
    fn variable(&self, name: &str) -> Option<Holding>;
    fn secret(&self, name: &str) -> Option<String>;
}

#[derive(Clone, Default)]
pub(crate) struct Effects {
    /// The copy is not to be stored.
    pub forget: bool,
    pub hide: bool,
    pub pin: bool,
    pub expire_after: Option<Micros>,
    /// What replaces the copy on the clipboard.
    pub result: Option<Content>,
    /// The result used a secret.
    pub conceal: bool,
    pub assignments: Vec<Assignment>,
    pub fired: Vec<String>,
    pub failures: Vec<String>,
}

impl Effects {
    pub fn is_withheld(&self) -> bool {
        self.forget || self.conceal
    }
}

impl Book {
    /// Conditions are tested on the copy as it was made, so no rule fires on another's output.
    pub fn fire(
        &self,
        content: &Content,
        app: Option<&str>,
        scope: Scope,
        around: &dyn Surroundings,
    ) -> Effects {
        let mut effects = Effects::default();
        if self.rules.is_empty() {
            return effects;
        }
        let (text, kind, size) = (content.text(), content.kind(), content.size() as u64);
        // What must be kept out or hidden may stand in the markup alone.
        let markup = [Format::Html, Format::Rtf].map(|format| content.get(format)?.decode().ok());
        let matches = |trigger: &Trigger, further: &[Option<Cow<str>>]| {
            trigger.kind.is_none_or(|wanted| wanted == kind)
                && (trigger.min_size.unwrap_or(0)..=trigger.max_size.unwrap_or(u64::MAX)).contains(&size)
                && trigger.app.as_ref().is_none_or(|name| app.is_some_and(|app| names_app(name, app)))
                && trigger.regex.as_ref().is_none_or(|source| {
                    let mut texts = [&text].into_iter().chain(further.iter().flatten());
                    self.regex(source).is_some_and(|regex| texts.any(|text| regex.is_match(text)))
                })
        };
        for effect in [Effect::Forget, Effect::Hide] {
            let mut candidates = self.triggers().filter(|(_, trigger)| trigger.effect == effect);
            if let Some((named, _)) = candidates.find(|(_, trigger)| matches(trigger, &markup)) {
                let fired = vec![format!("trigger {}: {effect}", named.name)];
                return Effects {
                    forget: effect == Effect::Forget,
                    hide: effect == Effect::Hide,
                    fired,
                    ..effects
                };
            }
        }
        if scope == Scope::Privacy {
            return effects;
        }
        if let Some(named) = self.find(RuleKind::Abbreviation, &text, true)
            && let Rule::Abbreviation(abbreviation) = &named.rule
        {
            let steps = [Step::Template { template: abbreviation.template.clone() }];
            self.apply(label(RuleKind::Abbreviation, &named.name), &steps, content, around, &mut effects);
            // The abbreviation alone is nothing to remember.
            effects.forget = effects.conceal;
            return effects;
        }
        let others =
            self.triggers().filter(|(_, trigger)| !matches!(trigger.effect, Effect::Forget | Effect::Hide));
        for (named, trigger) in others.filter(|(_, trigger)| matches(trigger, &[])) {
            effects.fired.push(format!("trigger {}: {}", named.name, trigger.effect));
            effects.pin |= trigger.effect == Effect::Pin;
            effects.expire_after =
                trigger.after.iter().map(|span| span.micros()).chain(effects.expire_after).min();
            if let Some(action) = &trigger.action {
                self.run(action, named.private, content, around, &mut effects);
            }
        }
        effects
    }

    /// Runs an action on the result so far, or else on `content`.
    pub fn run(
        &self,
        name: &str,
        private: bool,
        content: &Content,
        around: &dyn Surroundings,
        effects: &mut Effects,
    ) {
        let label = label(RuleKind::Action, name);
        match self.action(name, private) {
            Some(action) => self.apply(label, &action.steps, content, around, effects),
            None => effects.failures.push(format!("{label}: it does not exist")),
        }
    }

    /// All of the steps take effect, or none.
    fn apply(
        &self,
        label: String,
        steps: &[Step],
        content: &Content,
        around: &dyn Surroundings,
        effects: &mut Effects,
    ) {
        let input = effects.result.as_ref().unwrap_or(content);
        let (original, mut draft) = (input.text(), effects.clone());
        let outcome = steps.iter().try_fold(original.to_string(), |text, step| {
            let checked =
                |text: String| if text.len() > TEXT_LIMIT { Err(TOO_LONG.to_owned()) } else { Ok(text) };
            let result =
                checked(text).and_then(|text| self.step(step, text, around, &mut draft)).and_then(checked);
            result.map_err(|problem| format!("step {}: {problem}", step.words()[0]))
        });
        match outcome {
            Err(problem) => return effects.failures.push(format!("{label}: {problem}")),
            Ok(text) if text == original && !steps.contains(&Step::Plain) => {}
            Ok(text) if text.is_empty() => {
                return effects.failures.push(format!("{label}: the result is empty"));
            }
            Ok(text) => draft.result = Some(Content::from_text(text)).filter(|result| result != content),
        }
        draft.fired.push(label);
        *effects = draft;
    }

    fn step(
        &self,
        step: &Step,
        text: String,
        around: &dyn Surroundings,
        draft: &mut Effects,
    ) -> Result<String, String> {
        let variable = |draft: &Effects, name: &str| {
            let pending = draft.assignments.iter().filter(|assignment| assignment.name == name);
            pending.fold(around.variable(name), |before, assignment| Some(assignment.apply(before)))
        };
        match step {
            Step::Replace { regex, with } => {
                steps::replace(self.regex(regex).ok_or("the regex does not compile")?, with, &text)
            }
            Step::Template { template } => template::fill(template, |piece| match piece {
                Piece::Literal(literal) => Ok(literal.to_owned()),
                Piece::Clipboard => Ok(text.clone()),
                Piece::Date => Ok(jiff::ZonedDateTime::now().date().to_string()),
                Piece::Variable(name) => variable(draft, name)
                    .map(|holding| holding.joined())
                    .ok_or(format!("there is no variable {name}")),
                Piece::Secret(name) => {
                    draft.conceal = true;
                    around.secret(name).ok_or(format!("there is no secret {name}"))
                }
            }),
            Step::SetVariable { .. } | Step::AppendVariable { .. } if draft.conceal => {
                Err("a text that used a secret never enters a variable".into())
            }
            Step::SetVariable { name } | Step::AppendVariable { name } => {
                if draft.assignments.len() >= ASSIGNMENT_LIMIT {
                    return Err(format!("one copy changes variables at most {ASSIGNMENT_LIMIT} times"));
                }
                let appends = matches!(step, Step::AppendVariable { .. });
                if appends && check_size(&appended(variable(draft, name), text.clone())).is_err() {
                    return Err("the variable would pass its limit of 1 MiB".into());
                }
                draft.assignments.push(Assignment { name: name.clone(), text: text.clone(), appends });
                Ok(text)
            }
            _ => steps::transform(step, &text),
        }
    }
}
