//! Variables, secrets and rules.

use cliplog_formats::Content;
use cliplog_protocol::Result;
use cliplog_protocol::model::{
    Holding, ListedRule, NamedRule, Rule, RuleKind, Trial, Variable, VariableSummary,
};

use super::caller::{Caller, Owner};
use super::notifications::Change;
use crate::policy::{Arrival, Privacy, Source};

impl Caller {
    pub fn variables(&self) -> Result<Vec<VariableSummary>> {
        self.note_read("the list of variables", []);
        self.with_view(|view| self.history().variables(view))
    }

    /// At most `characters` from `offset`. Both count through a list's items, so one can be split.
    pub fn variable(&self, name: &str, offset: usize, characters: usize) -> Result<Variable> {
        let variable = self.with_view(|view| self.history().variable(view, name, offset, characters))?;
        self.note_read(&format!("the variable {name}"), []);
        Ok(variable)
    }

    pub fn set_variable(&self, name: &str, holding: &Holding) -> Result<()> {
        self.with_view(|view| self.history().set_variable(view, name, holding.clone()))
    }

    pub fn remove_variable(&self, name: &str) -> Result<()> {
        self.with_view(|view| self.history().remove_variable(view, name))
    }

    pub fn rules(&self, kind: RuleKind) -> Vec<NamedRule> {
        self.view().rules(kind).into_iter().map(|listed| listed.named).collect()
    }

    pub fn rule(&self, kind: RuleKind, name: &str) -> Result<NamedRule> {
        self.view().rule(kind, name)
    }

    pub fn set_rule(&self, name: &str, rule: Rule) -> Result<NamedRule> {
        let kind = rule.kind();
        let made_by_guest = self.client().map(str::to_owned);
        self.with_view(|view| self.history().set_rule(view, name, rule, made_by_guest))?;
        self.tell_owner(Change::SetRule(kind));
        self.rule(kind, name)
    }

    pub fn remove_rule(&self, kind: RuleKind, name: &str) -> Result<()> {
        self.with_view(|view| self.history().remove_rule(view, kind, name))?;
        self.tell_owner(Change::RemovedRule);
        Ok(())
    }
}

impl Owner {
    pub fn append_to_variable(&self, name: &str, text: String) -> Result<()> {
        self.history().append_to_variable(name, text)
    }

    pub fn secret_names(&self) -> Result<Vec<String>> {
        self.history().secret_names()
    }

    pub fn set_secret(&self, name: &str, value: &str) -> Result<()> {
        self.history().set_secret(name, value)
    }

    pub fn remove_secret(&self, name: &str) -> Result<()> {
        self.history().remove_secret(name)
    }

    /// As [`Caller::rules`], with who made each.
    pub fn listed_rules(&self, kind: RuleKind) -> Vec<ListedRule> {
        self.view().rules(kind)
    }

    /// What would become of a copy of `text`.
    pub fn try_rules(&self, text: String, app: Option<&str>) -> Trial {
        let arrival = Arrival::new(Content::from_text(text), Source::Copied);
        let verdict = self.history().dry_run(Arrival { app: app.map(str::to_owned), ..arrival });
        let effects = &verdict.effects;
        let shown = effects.result.as_ref().unwrap_or(verdict.content());
        let is_seen = !verdict.is_concealed() && !verdict.is_hidden();
        Trial {
            fired: effects.fired.clone(),
            failures: effects.failures.clone(),
            stored: verdict.privacy != Privacy::Withheld,
            result: effects.result.as_ref().map(|result| result.text().into_owned()),
            concealed: effects.result_privacy == Privacy::Withheld,
            variables: effects.assignments.iter().map(|assignment| assignment.name.clone()).collect(),
            guest_sees: is_seen.then(|| self.view().as_guest().see(shown.clone()).text().into_owned()),
        }
    }
}
