//! Forgetting entries: out of the list at once, and out of the history when the time to undo is over.

use std::collections::BTreeSet;
use std::time::Instant;

use cliplog_protocol::call;
use cliplog_protocol::model::{Room, Summary};

use crate::chooser::Chooser;
use crate::forgetting::PendingEntry;
use crate::link::Problem;
use crate::text::plural;

impl Chooser {
    /// They leave the list at once, and the history with [`Self::forget_due`].
    pub fn forget(&mut self, entries: &[Summary]) {
        self.rows.remove(&Vec::from_iter(entries.iter().map(|entry| entry.id)));
        self.forgetting.add(entries);
        self.reload();
    }

    /// How many entries can still be taken back.
    pub fn forgetting_count(&self) -> usize {
        self.forgetting.count()
    }

    /// When [`Self::forget_due`] has something to do.
    pub fn forgetting_deadline(&self) -> Option<Instant> {
        self.forgetting.deadline()
    }

    /// Erases what can no longer be taken back at `now`; with no time given, all that waits.
    pub fn forget_due(&mut self, now: Option<Instant>) -> Result<(), Problem> {
        let due = self.forgetting.take_due(now);
        self.erase(&due).map_err(|problem| Problem::Failed(format!("Nothing was forgotten: {problem}")))
    }

    fn erase(&mut self, due: &[PendingEntry]) -> Result<(), Problem> {
        let mut ids = BTreeSet::new();
        for pending in due {
            let listed = self.link.call(call::List(vec![pending.id], Room { entries: 1, characters: 0 }))?;
            // One that was copied again meanwhile stays.
            let is_unchanged = listed.iter().any(|entry| PendingEntry::of(entry) == *pending);
            if is_unchanged {
                ids.insert(pending.id);
            }
        }
        if ids.is_empty() {
            return Ok(());
        }
        let forgotten = self.link.call(call::Forget(ids))?;
        // Rows that are on their way may still hold them.
        if self.is_fetching() {
            self.reload();
        }
        if !forgotten.still_in.is_empty() {
            let others = plural(forgotten.still_in.len(), "other entry holds", "other entries hold");
            self.tell(format!("Forgotten, but {others} the same text."));
        }
        Ok(())
    }
}
