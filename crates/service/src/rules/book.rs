//! All the rules, loaded and compiled.
//!
//! The owner's private rules stand on a shelf of their own, so a guest's rule of the same name
//! neither collides with one nor reveals it.

use std::collections::HashMap;

use cliplog_store::{Mode, Reader, Shelf};
use regex::Regex;

use crate::Result;
use crate::model::{Action, NamedRule, Rule, RuleKind, Step, Trigger};

#[derive(Default)]
pub(crate) struct Book {
    /// In the order of firing: by name, and a private rule before a shared one.
    pub rules: Vec<NamedRule>,
    regexes: HashMap<String, Regex>,
}

pub(super) fn shelf(private: bool) -> Shelf {
    if private { Shelf::OwnerRules } else { Shelf::SharedRules }
}

pub(super) fn label(kind: RuleKind, name: &str) -> String {
    format!("{} {name}", kind.name())
}

pub(super) fn regex_sources(rule: &Rule) -> Vec<&String> {
    match rule {
        Rule::Trigger(trigger) => trigger.regex.iter().collect(),
        Rule::Action(action) => (action.steps.iter())
            .filter_map(|step| if let Step::Replace { regex, .. } = step { Some(regex) } else { None })
            .collect(),
        Rule::Abbreviation(_) => Vec::new(),
    }
}

impl Book {
    /// Takes over the regexes that `before` has compiled.
    pub fn load(reader: &Reader<impl Mode>, before: &Self) -> Result<Self> {
        let mut book = Self::default();
        for private in [true, false] {
            for (label, body) in reader.definitions(shelf(private))? {
                let rule = reader.blob(body).ok().and_then(|json| serde_json::from_slice(&json).ok());
                match label.split_once(' ').zip(rule) {
                    Some(((_, name), rule)) => {
                        book.rules.push(NamedRule { name: name.to_owned(), rule, private })
                    }
                    None => tracing::error!("a rule is damaged and does not fire; run `cliplog verify`"),
                }
            }
        }
        book.rules.sort_by(|a, b| a.name.cmp(&b.name));
        for source in book.rules.iter().flat_map(|named| regex_sources(&named.rule)) {
            let regex = before.regexes.get(source).cloned().or_else(|| super::compile(source).ok());
            book.regexes.extend(regex.map(|regex| (source.clone(), regex)));
        }
        Ok(book)
    }

    pub fn visible(&self, with_private: bool) -> impl Iterator<Item = &NamedRule> {
        self.rules.iter().filter(move |named| with_private || !named.private)
    }

    pub fn find(&self, kind: RuleKind, name: &str, with_private: bool) -> Option<&NamedRule> {
        self.visible(with_private).find(|named| named.name == name && named.rule.kind() == kind)
    }

    pub(super) fn action(&self, name: &str, with_private: bool) -> Option<&Action> {
        match &self.find(RuleKind::Action, name, with_private)?.rule {
            Rule::Action(action) => Some(action),
            _ => None,
        }
    }

    pub(super) fn triggers(&self) -> impl Iterator<Item = (&NamedRule, &Trigger)> {
        self.rules.iter().filter_map(|named| match &named.rule {
            Rule::Trigger(trigger) => Some((named, trigger)),
            _ => None,
        })
    }

    pub(super) fn regex(&self, source: &str) -> Option<&Regex> {
        self.regexes.get(source)
    }
}
