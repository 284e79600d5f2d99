//! The one way by which entries go, and what goes with them.

use std::collections::HashMap;
use std::mem;

use cliplog_protocol::{Error, Result};
use cliplog_store::{Actor, Batch, EntryId, Sacrifice, Shelf};

use super::definitions::{load_variables, save_variable};
use super::log_notes::Note;
use super::state::History;
use crate::policy::View;

/// The most entries to choose for one transaction.
pub(super) const BATCH_SIZE: usize = 20_000;
/// Each is for a disk that was too full for the one before: what to give up, and how many to erase at once.
const TRIES: [(Sacrifice, usize); 5] = [
    (Sacrifice::Nothing, usize::MAX),
    (Sacrifice::Reserve, usize::MAX),
    (Sacrifice::Reserve, 256),
    (Sacrifice::Index, 256),
    (Sacrifice::Index, 4),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Erasure {
    /// Asked for, by a command or a trigger. What rules put in variables goes too.
    Forget,
    /// To keep within a limit. The variables stay.
    Evict,
}

impl History {
    /// `choose` runs in the erasing transaction, so what it has checked still holds. On a full disk the
    /// entries go a few at a time, and it is asked again for the rest.
    pub(super) fn erase(
        &self,
        actor: Actor,
        erasure: Erasure,
        choose: impl Fn(&Batch) -> Result<Vec<EntryId>>,
    ) -> Result<usize> {
        let guest_view = View::guest(self.policy());
        let mut erased = 0;
        let mut tries = TRIES.iter().peekable();
        let outcome = loop {
            let Some(&&(sacrifice, most)) = tries.peek() else { break Err(Error::disk_full()) };
            let attempt = self.store.write_sacrificing(sacrifice, |batch| {
                batch.act_as(actor);
                let mut ids = choose(batch)?;
                let has_more = ids.len() > most;
                ids.truncate(most);
                erase_in(batch, &guest_view, erasure, &ids)?;
                Result::Ok((ids, has_more))
            });
            match attempt {
                Ok((ids, has_more)) => {
                    erased += ids.len();
                    self.erased.lock().extend(ids);
                    if !has_more {
                        break Ok(erased);
                    }
                }
                Err(error) if error.is_disk_full() => drop(tries.next()),
                Err(error) => break Err(error),
            }
        };
        self.keep_reserve();
        if erased > 0 {
            self.announce();
            self.signals.erased.raise();
        }
        outcome
    }

    pub fn keep_reserve(&self) {
        if let Err(error) = self.store.keep_reserve() {
            tracing::debug!("the room kept for erasing is short: {error}");
        }
    }

    /// The entries that were erased since the last call.
    pub fn take_erased(&self) -> Vec<EntryId> {
        mem::take(&mut self.erased.lock())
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
