//! Reading and changing variables.

use cliplog_protocol::model::{Holding, Variable, VariableSummary};
use cliplog_protocol::{Error, Result};
use cliplog_store::{Actor, Batch, Mode, Reader, Shelf};

use super::definitions::{load_variable, load_variables, save_variable};
use super::loading::is_hidden_in;
use super::log_notes::Note;
use super::state::History;
use crate::policy::{Privacy, View};
use crate::rules::{Assignment, Item, Origin, RuleSet, StoredVariable};

impl History {
    pub fn variables(&self, view: &View) -> Result<Vec<VariableSummary>> {
        let snapshot = self.store.snapshot()?;
        let is_hidden = is_hidden_in(&snapshot);
        let all = load_variables(&snapshot)?;
        Ok(all.filter_map(|(name, stored)| view.variable_summary(name, stored, &is_hidden)).collect())
    }

    pub fn variable(&self, view: &View, name: &str, offset: usize, characters: usize) -> Result<Variable> {
        let snapshot = self.store.snapshot()?;
        let is_hidden = is_hidden_in(&snapshot);
        let stored = load_variable(&snapshot, name)?;
        let part = stored.and_then(|stored| view.variable_part(name, stored, &is_hidden, offset, characters));
        part.ok_or_else(|| Error::no_name("variable"))
    }

    /// The whole of a variable, and how private its most private text is.
    pub fn variable_text(&self, name: &str) -> Result<(String, Privacy)> {
        let snapshot = self.store.snapshot()?;
        let is_hidden = is_hidden_in(&snapshot);
        let stored = load_variable(&snapshot, name)?.ok_or_else(|| Error::no_name("variable"))?;
        let texts = stored.items.iter().map(|item| item.text.as_str());
        let is_private = stored.items.iter().any(|item| item.origin.is_hidden_from_guests(&is_hidden))
            || View::guest(self.policy()).joining_unmasks(texts);
        Ok((stored.holding().joined(), if is_private { Privacy::Hidden } else { Privacy::Open }))
    }

    pub fn set_variable(&self, view: &View, name: &str, holding: Holding) -> Result<()> {
        view.check_new_name(name)?;
        self.change(view.actor(), |batch| save_variable(batch, name, &StoredVariable::typed(holding)))
    }

    pub fn append_to_variable(&self, name: &str, text: String) -> Result<()> {
        let item = Item { text, origin: Origin::default() };
        let assignment = Assignment { name: name.to_owned(), item, appends: true };
        self.change(Actor::Owner, |batch| assign(batch, &assignment))
    }

    pub fn remove_variable(&self, view: &View, name: &str) -> Result<()> {
        self.change(view.actor(), |batch| {
            let private = is_private(view, batch, name);
            let is_hidden_from_guests = private && view.is_guest();
            if is_hidden_from_guests || !batch.undefine(Shelf::Variables, name)? {
                return Err(Error::no_name("variable"));
            }
            Ok(Note::Removed { what: format!("variable {name}"), private }.log(batch)?)
        })
    }

    /// Finds the entries behind the texts that rules gave to variables in format 1, or before an export.
    pub(super) fn trace_variables(&self) -> Result<()> {
        let policy = self.policy();
        if untraced(&*self.store.snapshot()?, &policy.rules).is_empty() {
            return Ok(());
        }
        self.change(Actor::Owner, |batch| {
            for (name, mut variable) in untraced(batch, &policy.rules) {
                for Item { text, origin } in &mut variable.items {
                    origin.entries.extend(batch.holders_of(text.as_bytes())?.iter().map(|entry| entry.id));
                }
                variable.is_traced = true;
                save_variable(batch, &name, &variable)?;
            }
            Ok(())
        })
    }
}

pub(super) fn assign(batch: &mut Batch, assignment: &Assignment) -> Result<()> {
    let variable = assignment.apply(load_variable(batch, &assignment.name)?);
    save_variable(batch, &assignment.name, &variable)
}

/// Whether the variable is there, and guests see nothing of it.
fn is_private(view: &View, reader: &Reader<impl Mode>, name: &str) -> bool {
    let Ok(Some(stored)) = load_variable(reader, name) else { return false };
    view.as_guest().variable(name, stored, &is_hidden_in(reader)).is_none()
}

/// A variable that no rule assigns was typed, and stays when an entry of the same text goes.
fn untraced(reader: &Reader<impl Mode>, rules: &RuleSet) -> Vec<(String, StoredVariable)> {
    let load = |name: &str| Some((name.to_owned(), load_variable(reader, name).ok()??));
    let assigned = rules.assigned_variables().into_iter().filter_map(load);
    assigned.filter(|(_, variable)| !variable.is_traced).collect()
}
