//! The one way by which entries go, and what goes with them.

use std::collections::HashMap;
use std::mem;
use std::sync::atomic::Ordering;

use cliplog_protocol::Result;
use cliplog_store::{Actor, Batch, EntryId, Reclaim, Shelf};

use super::definitions::{load_variables, save_variable};
use super::log_notes::Note;
use super::state::History;
use crate::policy::View;

/// The most entries to erase in one transaction.
const LARGEST_CHUNK: usize = 20_000;
/// Only a chunk this small may use the reserve. A larger one could use it up, and still fail.
const SMALLEST_CHUNK: usize = 8;

/// How much to try at once. A full disk makes the chunks smaller, until one fits and frees room for more.
#[derive(Clone, Copy)]
struct Chunk {
    entries: usize,
    reclaim: Reclaim,
}

impl Chunk {
    fn after_success(self) -> Self {
        Self { entries: (self.entries * 2).min(LARGEST_CHUNK), reclaim: Reclaim::Nothing }
    }

    fn after_full_disk(self) -> Option<Self> {
        Some(match self.reclaim {
            _ if self.entries > SMALLEST_CHUNK => {
                Self { entries: (self.entries / 16).max(SMALLEST_CHUNK), ..self }
            }
            Reclaim::Nothing => Self { reclaim: Reclaim::Reserve, ..self },
            Reclaim::Reserve => Self { reclaim: Reclaim::Index, ..self },
            Reclaim::Index => return None,
        })
    }
}

/// Why entries go, which decides what goes with them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Erasure {
    /// Asked for, by a command or a trigger. What rules put in variables goes too.
    Forget,
    /// The same, as its time is up.
    Expire,
    /// To keep within a limit. The variables stay.
    Evict,
}

impl History {
    /// `choose` gives at most so many entries, and is asked again until it gives fewer. It runs in the
    /// erasing transaction, so what it has checked still holds.
    pub(super) fn erase(
        &self,
        actor: Actor,
        erasure: Erasure,
        choose: impl Fn(&Batch, usize) -> Result<Vec<EntryId>>,
    ) -> Result<usize> {
        let guest_view = View::guest(self.policy());
        let mut erased = 0;
        let mut chunk = Chunk { entries: LARGEST_CHUNK, reclaim: Reclaim::Nothing };
        let outcome = loop {
            let attempt = self.store.write_reclaiming(chunk.reclaim, |batch| {
                batch.act_as(actor);
                let ids = choose(batch, chunk.entries)?;
                erase_in(batch, &guest_view, erasure, &ids)?;
                Result::Ok(ids)
            });
            match (attempt, chunk.after_full_disk()) {
                (Ok(ids), _) => {
                    erased += ids.len();
                    self.erased.lock().extend(&ids);
                    if ids.len() < chunk.entries {
                        break Ok(erased);
                    }
                    self.keep_reserve();
                    chunk = chunk.after_success();
                }
                (Err(error), Some(smaller)) if error.is_disk_full() || error.is_interrupted() => {
                    self.is_erasing_on_full_disk.store(true, Ordering::Relaxed);
                    chunk = smaller;
                }
                (Err(error), _) => break Err(error),
            }
        };
        self.keep_reserve();
        self.is_erasing_on_full_disk.store(false, Ordering::Relaxed);
        if erased > 0 {
            self.signal_change();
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
            Erasure::Expire => batch.forget_expired(id)?,
            Erasure::Evict => {
                batch.evict(id)?;
            }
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
            let sources = &item.origin.entries;
            let has_erased_source = sources.iter().any(|id| was_shown.contains_key(id));
            let has_hidden_source = sources.iter().any(|id| was_shown.get(id) == Some(&false));
            item.origin.is_private |= has_hidden_source;
            if !has_erased_source || erasure == Erasure::Evict {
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
            None => {
                batch.undefine(Shelf::Variables, &name)?;
            }
        }
    }
    Ok(())
}
