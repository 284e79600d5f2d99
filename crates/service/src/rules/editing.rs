//! Listing, saving, removing and trying rules.

use std::sync::Arc;

use cliplog_formats::Content;
use cliplog_store::Batch;

use super::book::{Book, label, regex_sources, shelf};
use super::{Scope, Surroundings, template};
use crate::engine::Engine;
use crate::journal::Note;
use crate::model::{Effect, Holding, NamedRule, Rule, RuleKind, Step, Trial, Trigger};
use crate::variables::check_name;
use crate::{Caller, Error, Owner, Reason, Result};

const RULE_LIMIT: usize = 1000;
const STEP_LIMIT: usize = 64;
const RULE_SIZE_LIMIT: usize = 64 << 10;

impl Caller {
    pub fn rules(&self, kind: RuleKind) -> Vec<NamedRule> {
        self.engine
            .book()
            .visible(!self.is_guest())
            .filter(|named| named.rule.kind() == kind)
            .cloned()
            .collect()
    }

    pub fn rule(&self, kind: RuleKind, name: &str) -> Result<NamedRule> {
        self.engine
            .book()
            .find(kind, name, !self.is_guest())
            .cloned()
            .ok_or_else(|| Error::no_name(kind.name()))
    }

    pub fn set_rule(&self, name: &str, rule: Rule) -> Result<NamedRule> {
        let (is_owner, kind) = (!self.is_guest(), rule.kind());
        let body = check(name, &rule)?;
        self.engine.change_rules(|batch, book| {
            let private = is_private(&rule, book, is_owner)?;
            if private && !is_owner {
                return Err(Error::not_allowed(
                    "Privacy triggers, and rules that use a secret, are private.",
                ));
            }
            if book.find(kind, name, is_owner).is_none() && book.visible(is_owner).count() >= RULE_LIMIT {
                return Err(Error::invalid(
                    "name",
                    format_args!("there are {RULE_LIMIT} rules, which is the limit"),
                ));
            }
            if is_owner {
                batch.undefine(shelf(!private), &label(kind, name))?;
            }
            batch.define(shelf(private), &label(kind, name), &body)?;
            // A trigger follows its action out of the guests' sight.
            for (user, _) in users(book, kind, name).filter(|(user, _)| private && !user.private) {
                let label = label(RuleKind::Trigger, &user.name);
                batch.undefine(shelf(false), &label)?;
                batch.define(shelf(true), &label, &check(&user.name, &user.rule)?)?;
            }
            Ok(NamedRule { name: name.to_owned(), rule, private })
        })
    }

    pub fn remove_rule(&self, kind: RuleKind, name: &str) -> Result<()> {
        let is_owner = !self.is_guest();
        self.engine.change_rules(|batch, book| {
            let private = book.find(kind, name, is_owner).ok_or_else(|| Error::no_name(kind.name()))?.private;
            if let Some((user, _)) = users(book, kind, name).find(|(user, _)| user.private == private) {
                let message = format!("The trigger `{}` runs this action.", user.name);
                return Err(Error::new(Reason::NotAllowed, message, "Remove the trigger first."));
            }
            batch.undefine(shelf(private), &label(kind, name))?;
            Note::Removed { what: label(kind, name), private }.log(batch)
        })
    }
}

impl Engine {
    fn change_rules<T>(&self, work: impl FnOnce(&mut Batch, &Book) -> Result<T>) -> Result<T> {
        let book = self.book.upgradable_read();
        let (value, changed) = self.change(|batch| Ok((work(batch, &book)?, Book::load(batch, &book)?)))?;
        *parking_lot::RwLockUpgradableReadGuard::upgrade(book) = Arc::new(changed);
        Ok(value)
    }
}

fn users<'b>(
    book: &'b Book,
    kind: RuleKind,
    name: &str,
) -> impl Iterator<Item = (&'b NamedRule, &'b Trigger)> {
    book.triggers()
        .filter(move |(_, trigger)| kind == RuleKind::Action && trigger.action.as_deref() == Some(name))
}

fn templates(rule: &Rule) -> Vec<&String> {
    match rule {
        Rule::Abbreviation(abbreviation) => vec![&abbreviation.template],
        Rule::Action(action) => (action.steps.iter())
            .filter_map(|step| if let Step::Template { template } = step { Some(template) } else { None })
            .collect(),
        Rule::Trigger(_) => Vec::new(),
    }
}

fn is_private(rule: &Rule, book: &Book, is_owner: bool) -> Result<bool> {
    match rule {
        Rule::Trigger(Trigger { action: Some(action), .. }) => {
            let action = book.find(RuleKind::Action, action, is_owner);
            Ok(action.ok_or_else(|| Error::invalid("action", "there is no such action"))?.private)
        }
        Rule::Trigger(trigger) => Ok(trigger.effect != Effect::Pin),
        _ => Ok(templates(rule).into_iter().any(|template| template::uses_secret(template))),
    }
}

/// Returns the rule as it is stored.
fn check(name: &str, rule: &Rule) -> Result<Vec<u8>> {
    let body = serde_json::to_vec(rule).map_err(Error::storage)?;
    if body.len() > RULE_SIZE_LIMIT {
        return Err(Error::invalid("", "the rule is over the limit of 64 KiB"));
    }
    match rule {
        Rule::Abbreviation(_)
            if !(1..=100).contains(&name.chars().count()) || name.contains(char::is_control) =>
        {
            return Err(Error::invalid("name", "an abbreviation is 1 to 100 characters on one line"));
        }
        Rule::Abbreviation(_) => {}
        Rule::Action(action) => check_name(name).and_then(|()| check_steps(&action.steps))?,
        Rule::Trigger(trigger) => check_name(name).and_then(|()| check_trigger(trigger))?,
    }
    for source in regex_sources(rule) {
        super::compile(source).map_err(|problem| Error::invalid("regex", problem))?;
    }
    for template in templates(rule) {
        template::parse(template).map_err(|problem| Error::invalid("template", problem))?;
    }
    Ok(body)
}

fn check_steps(steps: &[Step]) -> Result<()> {
    if !(1..=STEP_LIMIT).contains(&steps.len()) {
        return Err(Error::invalid("steps", format_args!("an action has 1 to {STEP_LIMIT} steps")));
    }
    let mut has_secret = false;
    for step in steps {
        match step {
            Step::Template { template } => has_secret |= template::uses_secret(template),
            Step::SetVariable { .. } | Step::AppendVariable { .. } if has_secret => {
                return Err(Error::invalid("steps", "a text that used a secret never enters a variable"));
            }
            Step::SetVariable { name } | Step::AppendVariable { name } => check_name(name)?,
            _ => {}
        }
    }
    Ok(())
}

fn check_trigger(trigger: &Trigger) -> Result<()> {
    if trigger.after.is_some() != (trigger.effect == Effect::Expire) {
        Err(Error::invalid("after", "the effect `expire` needs it, and no other takes it"))
    } else if trigger.action.is_some() != (trigger.effect == Effect::Run) {
        Err(Error::invalid("action", "the effect `run` needs it, and no other takes it"))
    } else if trigger.min_size.unwrap_or(0) > trigger.max_size.unwrap_or(u64::MAX) {
        Err(Error::invalid("minSize", "it is above the largest size"))
    } else {
        Ok(())
    }
}

/// Leaves secrets as their placeholders.
struct Rehearsal<'e>(&'e Engine);

impl Surroundings for Rehearsal<'_> {
    fn variable(&self, name: &str) -> Option<Holding> {
        self.0.variable(name)
    }

    fn secret(&self, name: &str) -> Option<String> {
        self.0.secret(name).map(|_| format!("{{{{secret.{name}}}}}"))
    }
}

impl Owner {
    pub fn try_rules(&self, text: String, app: Option<&str>) -> Trial {
        let (content, guest) = (Content::from_text(text), self.engine.guest_view());
        let mut effects = self.engine.judge_with(&content, app, Scope::All, &Rehearsal(&self.engine));
        effects.forget |= guest.settings.config.ignores(app);
        let is_seen = !effects.is_withheld() && !effects.hide;
        let shown = effects.result.clone().unwrap_or(content);
        Trial {
            stored: !effects.forget,
            result: effects.result.map(|result| result.text().into_owned()),
            concealed: effects.conceal,
            variables: effects.assignments.into_iter().map(|assignment| assignment.name).collect(),
            guest_sees: is_seen.then(|| guest.see(shown).text().into_owned()),
            fired: effects.fired,
            failures: effects.failures,
        }
    }
}
