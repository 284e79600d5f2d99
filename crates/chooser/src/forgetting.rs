//! Entries that are out of the list, and are erased in a moment unless that is taken back.

use std::time::{Duration, Instant};

use cliplog_protocol::model::{EntryId, Summary};
use jiff::Timestamp;

pub const UNDO_TIME: Duration = Duration::from_secs(6);

/// An entry as it was last copied. Copying it again takes the forgetting back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PendingEntry {
    pub id: EntryId,
    copied_at: Timestamp,
}

/// The entries of one command, which one undo brings back.
struct Step {
    entries: Vec<PendingEntry>,
    deadline: Instant,
}

#[derive(Default)]
pub(crate) struct Forgetting {
    /// The oldest first.
    steps: Vec<Step>,
}

impl PendingEntry {
    pub fn of(entry: &Summary) -> Self {
        Self { id: entry.id, copied_at: entry.copied_at }
    }
}

impl Forgetting {
    pub fn add(&mut self, entries: &[Summary]) {
        let entries = entries.iter().map(PendingEntry::of).collect();
        self.steps.push(Step { entries, deadline: Instant::now() + UNDO_TIME });
    }

    pub fn holds(&self, entry: &Summary) -> bool {
        self.steps.iter().any(|step| step.entries.contains(&PendingEntry::of(entry)))
    }

    pub fn count(&self) -> usize {
        self.steps.iter().map(|step| step.entries.len()).sum()
    }

    /// Returns the first of the entries that come back.
    pub fn take_back(&mut self) -> Option<EntryId> {
        let step = self.steps.pop()?;
        step.entries.first().map(|entry| entry.id)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.steps.first().map(|step| step.deadline)
    }

    /// With no time given, all of them.
    pub fn take_due(&mut self, now: Option<Instant>) -> Vec<PendingEntry> {
        let due = self.steps.extract_if(.., |step| now.is_none_or(|now| step.deadline <= now));
        due.flat_map(|step| step.entries).collect()
    }
}
