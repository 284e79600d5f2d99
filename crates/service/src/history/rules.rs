//! Saving and removing rules.

use cliplog_protocol::model::{ListedRule, NamedRule, Rule, RuleKind};
use cliplog_protocol::{Error, Reason, Result};
use cliplog_store::Batch;

use super::definitions::{load_rules, rule_shelf, save_rule};
use super::log_notes::Note;
use super::state::History;
use crate::policy::View;
use crate::rules::{RuleSet, check_rule, label};

const RULE_LIMIT: usize = 1000;

impl History {
    pub fn set_rule(&self, view: &View, name: &str, rule: Rule, made_by_guest: Option<String>) -> Result<()> {
        check_rule(name, &rule)?;
        view.check_new_name(name)?;
        let kind = rule.kind();
        let is_owner = !view.is_guest();
        self.change_rules(view, |batch, rules| {
            let private = rules.would_be_private(&rule, is_owner)?;
            view.check_new_rule(private)?;
            let old = rules.find(kind, name, is_owner);
            if let Some(old) = old {
                view.check_replacement(&old.named.rule, &rule)?;
            }
            let shown_count = || rules.iter().filter(|listed| view.shows_rule(&listed.named)).count();
            if old.is_none() && shown_count() >= RULE_LIMIT {
                let problem = format!("there are {RULE_LIMIT} rules, which is the limit");
                return Err(Error::invalid("name", problem));
            }
            if is_owner {
                batch.undefine(rule_shelf(!private), &label(kind, name))?;
            }
            let named = NamedRule { name: name.to_owned(), rule, private };
            save_rule(batch, ListedRule { named, made_by_guest })?;
            if private && kind == RuleKind::Action {
                make_triggers_private(batch, rules, name)?;
            }
            Ok(())
        })
    }

    pub fn remove_rule(&self, view: &View, kind: RuleKind, name: &str) -> Result<()> {
        self.change_rules(view, |batch, rules| {
            let found =
                rules.find(kind, name, !view.is_guest()).filter(|listed| view.shows_rule(&listed.named));
            let private = found.ok_or_else(|| Error::no_name(kind.name()))?.named.private;
            if kind == RuleKind::Action
                && let Some(trigger) =
                    rules.triggers_that_run(name).find(|trigger| trigger.named.private == private)
            {
                let message = format!("The trigger `{}` runs this action.", trigger.named.name);
                return Err(Error::new(Reason::NotAllowed, message, "Remove the trigger first."));
            }
            batch.undefine(rule_shelf(private), &label(kind, name))?;
            Ok(Note::Removed { what: label(kind, name), private }.log(batch)?)
        })
    }

    fn change_rules(&self, view: &View, work: impl FnOnce(&mut Batch, &RuleSet) -> Result<()>) -> Result<()> {
        let guard = self.policies.begin_change();
        let before = self.policy().rules.clone();
        let changed = self.change(view.actor(), |batch| {
            work(batch, &before)?;
            load_rules(batch, &before)
        })?;
        self.policies.finish_change(guard, |policy| policy.with_rules(changed));
        Ok(())
    }
}

/// A trigger follows its action out of the guests' sight, unless one of the owner's has its name there.
fn make_triggers_private(batch: &mut Batch, rules: &RuleSet, action: &str) -> Result<()> {
    let can_follow = |trigger: &&ListedRule| {
        let first_of_its_name = rules.find(RuleKind::Trigger, &trigger.named.name, true);
        first_of_its_name.is_some_and(|first| !first.named.private)
    };
    for trigger in rules.triggers_that_run(action).filter(can_follow) {
        batch.undefine(rule_shelf(false), &label(RuleKind::Trigger, &trigger.named.name))?;
        let mut moved = trigger.clone();
        moved.named.private = true;
        save_rule(batch, moved)?;
    }
    Ok(())
}
