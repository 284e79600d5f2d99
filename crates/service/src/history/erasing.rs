//! The one way by which entries go, and what goes with them.

use std::collections::HashMap;
use std::mem;
use std::time::Duration;

use cliplog_protocol::Result;
use cliplog_store::{Actor, Batch, EntryId, Shelf};

use super::definitions::{load_variables, save_variable};
use super::log_notes::Note;
use super::state::History;
use crate::policy::View;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Erasure {
    /// Asked for, by a command or a trigger. What rules put in variables goes too.
    Forget,
    /// To keep within a limit. The variables stay.
    Evict,
}

impl History {
    /// `choose` runs in the erasing transaction, so what it has checked still holds.
    pub(super) fn erase(
        &self,
        actor: Actor,
        erasure: Erasure,
        choose: impl FnOnce(&Batch) -> Result<Vec<EntryId>>,
    ) -> Result<usize> {
        let guest_view = View::guest(self.policy());
        let ids = self.change(actor, |batch| {
            let ids = choose(batch)?;
            erase_in(batch, &guest_view, erasure, &ids)?;
            Ok(ids)
        })?;
        self.erased.lock().extend(&ids);
        self.signals.erased.raise();
        Ok(ids.len())
    }

    /// The entries that were erased since the last call.
    pub fn take_erased(&self) -> Vec<EntryId> {
        mem::take(&mut self.erased.lock())
    }

    /// Erases what has expired, and what is over the limits.
    pub fn enforce_retention(&self) {
        loop {
            match self.erase_overdue() {
                Ok(0) => return,
                Ok(_) => {}
                Err(error) => return tracing::warn!("old entries cannot be removed: {error}"),
            }
        }
    }

    fn erase_overdue(&self) -> Result<usize> {
        let limits = self.policy().config.retention();
        let now = self.now();
        let snapshot = self.store.snapshot()?;
        let has_expired = !snapshot.expired(now)?.is_empty();
        let is_over = !has_expired && !snapshot.over_the_limits(&limits, now)?.is_empty();
        drop(snapshot);
        if has_expired {
            self.erase(Actor::Owner, Erasure::Forget, |batch| Ok(batch.expired(now)?))
        } else if is_over {
            self.erase(Actor::Owner, Erasure::Evict, |batch| Ok(batch.over_the_limits(&limits, now)?))
        } else {
            Ok(0)
        }
    }

    /// How long it is until an entry falls due by its age, where one will.
    pub fn next_expiry(&self) -> Result<Option<Duration>> {
        let due = self.store.snapshot()?.next_expiry(&self.policy().config.retention())?;
        Ok(due.map(|at| Duration::from_micros(at.saturating_sub(self.now()).max(0) as u64)))
    }
}

/// As [`History::erase`], within a transaction, and with no message to the clipboard.
pub(super) fn erase_in(
    batch: &mut Batch,
    guest_view: &View,
    erasure: Erasure,
    ids: &[EntryId],
) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let mut was_shown = HashMap::new();
    for &id in ids {
        let entry = batch.entry(id)?;
        was_shown.insert(id, entry.is_some_and(|entry| guest_view.shows(&entry)));
        match erasure {
            Erasure::Forget => batch.forget(id)?,
            Erasure::Evict => drop(batch.evict(id)?),
        }
    }
    let shown = ids.iter().copied().filter(|id| was_shown[id]);
    Note::forgotten(ids.len(), shown.collect()).log(batch)?;
    // At the limit every copy evicts one, which mostly changes no variable.
    if erasure == Erasure::Evict && was_shown.values().all(|&shown| shown) {
        return Ok(());
    }
    update_variables(batch, erasure, &was_shown)
}

/// A text that outlives a hidden entry must stay as private as that was.
fn update_variables(batch: &mut Batch, erasure: Erasure, was_shown: &HashMap<EntryId, bool>) -> Result<()> {
    let mut changes = Vec::new();
    for (name, variable) in load_variables(batch)? {
        let mut items = Vec::new();
        for mut item in variable.items.iter().cloned() {
            let gone = Vec::from_iter(item.origin.entries.iter().filter_map(|id| was_shown.get(id).copied()));
            item.origin.is_private |= gone.contains(&false);
            if gone.is_empty() || erasure == Erasure::Evict {
                items.push(item);
            }
        }
        if items != variable.items {
            changes.push((name, variable.with_items(items)));
        }
    }
    for (name, variable) in changes {
        match variable {
            Some(variable) => save_variable(batch, &name, &variable)?,
            None => drop(batch.undefine(Shelf::Variables, &name)?),
        }
    }
    Ok(())
}
