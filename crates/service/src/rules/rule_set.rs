//! All the rules, with their regexes compiled.
//!
//! The owner's private rules have names of their own, so a guest's rule of the same name neither
//! collides with one nor reveals it.

use std::collections::{BTreeSet, HashMap};

use cliplog_protocol::model::{Effect, ListedRule, Rule, RuleKind, Step, Trigger};
use cliplog_protocol::{Error, Result};
use regex::Regex;

use super::checking::{regexes, steps, templates};
use super::limits::compile;
use super::template;

#[derive(Default)]
pub(crate) struct RuleSet {
    /// In the order of firing: by name, and a private rule before a shared one.
    rules: Vec<ListedRule>,
    regexes: HashMap<String, Regex>,
}

/// How a rule is named in the store and in messages.
pub(crate) fn label(kind: RuleKind, name: &str) -> String {
    format!("{} {name}", kind.name())
}

/// How a trigger that has matched is reported.
pub(crate) fn fired_trigger(trigger: &ListedRule, effect: Effect) -> String {
    format!("trigger {}: {effect}", trigger.named.name)
}

impl RuleSet {
    /// Takes over the regexes that `before` has compiled.
    pub fn new(mut rules: Vec<ListedRule>, before: &Self) -> Self {
        rules.sort_by(|a, b| {
            let private_first = b.named.private.cmp(&a.named.private);
            a.named.name.cmp(&b.named.name).then(private_first)
        });
        let mut compiled = HashMap::new();
        for source in rules.iter().flat_map(|listed| regexes(&listed.named.rule)) {
            let known = before.regexes.get(source).cloned();
            if let Some(regex) = known.or_else(|| compile(source).ok()) {
                compiled.insert(source.clone(), regex);
            }
        }
        Self { rules, regexes: compiled }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &ListedRule> {
        self.rules.iter()
    }

    /// With `with_private`, a private rule wins over a shared one of its name.
    pub fn find(&self, kind: RuleKind, name: &str, with_private: bool) -> Option<&ListedRule> {
        let mut reachable = self.iter().filter(|listed| with_private || !listed.named.private);
        reachable.find(|listed| listed.named.name == name && listed.named.rule.kind() == kind)
    }

    pub fn triggers(&self) -> impl Iterator<Item = (&ListedRule, &Trigger)> {
        self.iter().filter_map(|listed| match &listed.named.rule {
            Rule::Trigger(trigger) => Some((listed, trigger)),
            _ => None,
        })
    }

    pub fn triggers_that_run(&self, action: &str) -> impl Iterator<Item = &ListedRule> {
        let running = self.triggers().filter(move |(_, trigger)| trigger.action.as_deref() == Some(action));
        running.map(|(listed, _)| listed)
    }

    /// The names of the variables that some action sets or appends to.
    pub fn assigned_variables(&self) -> BTreeSet<&str> {
        let all_steps = self.iter().flat_map(|listed| steps(&listed.named.rule));
        let names = all_steps.filter_map(|step| match step {
            Step::SetVariable { name } | Step::AppendVariable { name } => Some(name.as_str()),
            _ => None,
        });
        names.collect()
    }

    /// Whether a new rule would be the owner's alone: a privacy trigger, or one that uses a secret.
    pub fn would_be_private(&self, rule: &Rule, with_private: bool) -> Result<bool> {
        match rule {
            Rule::Trigger(Trigger { action: Some(action), .. }) => {
                let action = self.find(RuleKind::Action, action, with_private);
                let action = action.ok_or_else(|| Error::invalid("action", "there is no such action"))?;
                Ok(action.named.private)
            }
            Rule::Trigger(trigger) => Ok(trigger.effect != Effect::Pin),
            _ => Ok(templates(rule).into_iter().any(|template| template::uses_secret(template))),
        }
    }

    pub(super) fn regex(&self, source: &str) -> Option<&Regex> {
        self.regexes.get(source)
    }
}
