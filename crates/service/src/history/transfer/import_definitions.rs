//! Taking in the lines that hold a variable, a secret or a rule.

use cliplog_formats::Content;
use cliplog_protocol::model::Holding;
use cliplog_protocol::{Error, Result};
use cliplog_store::{Actor, EntryId, Position, Snapshot};
use jiff::Timestamp;

use super::line::Line;
use crate::history::definitions::{load_variable, save_variable};
use crate::history::state::History;
use crate::policy::{Arrival, Source, View};
use crate::rules::{Item, StoredVariable};

/// What became of a line.
#[derive(Clone, Copy)]
pub(super) enum LineOutcome {
    Added,
    AlreadyThere,
    Withheld,
}

impl History {
    /// What is defined already is left as it is.
    pub(super) fn define(&self, line: Line) -> Result<LineOutcome> {
        let name = line.name.ok_or_else(|| Error::invalid("name", "it is missing"))?;
        let view = View::owner(self.policy());
        match (line.variable, line.secret, line.rule) {
            (Some(holding), ..) => {
                return self.define_variable(&name, holding, &line.private_items, &line.made_from);
            }
            (_, Some(secret), _) if self.secret(&name).is_err() => self.set_secret(&name, &secret)?,
            (.., Some(rule)) if view.rule(rule.kind(), &name).is_err() => {
                self.set_rule(&view, &name, rule, line.made_by_guest)?;
            }
            _ => return Ok(LineOutcome::AlreadyThere),
        }
        Ok(LineOutcome::Added)
    }

    fn define_variable(
        &self,
        name: &str,
        holding: Holding,
        private_items: &[usize],
        made_from: &[Vec<Timestamp>],
    ) -> Result<LineOutcome> {
        let snapshot = self.store.snapshot()?;
        if let Ok(Some(_)) = load_variable(&snapshot, name) {
            return Ok(LineOutcome::AlreadyThere);
        }
        let mut given = StoredVariable::typed(holding);
        given.check_size()?;
        given.is_traced = false;
        for &place in private_items {
            if let Some(item) = given.items.get_mut(place) {
                item.origin.is_private = true;
            }
        }
        for (item, times) in given.items.iter_mut().zip(made_from) {
            item.origin.entries.extend(times.iter().filter_map(|&time| copied_at(&snapshot, time)));
        }
        drop(snapshot);
        let kept = given.items.iter().cloned().filter_map(|item| self.admit_item(item)).collect();
        let Some(variable) = given.with_items(kept) else { return Ok(LineOutcome::Withheld) };
        self.change(Actor::Owner, |batch| save_variable(batch, name, &variable))?;
        Ok(LineOutcome::Added)
    }

    fn admit_item(&self, mut item: Item) -> Option<Item> {
        let verdict = self.admit(Arrival::new(Content::from_text(item.text.clone()), Source::Imported));
        item.origin.is_private |= verdict.is_hidden();
        verdict.is_kept().then_some(item)
    }
}

/// The one entry that was last copied at that time.
fn copied_at(snapshot: &Snapshot, time: Timestamp) -> Option<EntryId> {
    let at = time.as_microsecond();
    let mut positions =
        snapshot.positions(Position { at, id: 0 }..=Position { at, id: EntryId::MAX }).ok()?;
    let first = positions.next()?.ok()?;
    positions.next().is_none().then_some(first.id)
}
