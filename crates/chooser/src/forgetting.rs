//! Entries that are out of the list, and are erased in a moment unless that is taken back.

use std::time::{Duration, Instant};

use cliplog_protocol::model::{EntryId, Summary};
use jiff::Timestamp;

const UNDO_TIME: Duration = Duration::from_secs(6);

/// An entry as it was last copied. Copying it again takes the forgetting back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Doomed {
    pub id: EntryId,
    copied_at: Timestamp,
}

#[derive(Default)]
pub(crate) struct Forgetting {
    /// The oldest first, each with the time at which it is final.
    steps: Vec<(Vec<Doomed>, Instant)>,
}

impl Doomed {
    pub fn of(entry: &Summary) -> Self {
        Self { id: entry.id, copied_at: entry.copied_at }
    }
}

impl Forgetting {
    pub fn add(&mut self, entries: &[Summary]) {
        self.steps.push((entries.iter().map(Doomed::of).collect(), Instant::now() + UNDO_TIME));
    }

    pub fn holds(&self, entry: &Summary) -> bool {
        self.steps.iter().any(|(doomed, _)| doomed.contains(&Doomed::of(entry)))
    }

    pub fn count(&self) -> usize {
        self.steps.iter().map(|(doomed, _)| doomed.len()).sum()
    }

    /// Returns the first of the entries that come back.
    pub fn take_back(&mut self) -> Option<EntryId> {
        Some(self.steps.pop()?.0.first()?.id)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.steps.first().map(|&(_, deadline)| deadline)
    }

    /// With no time given, all of them.
    pub fn take_due(&mut self, now: Option<Instant>) -> Vec<Doomed> {
        let due = self.steps.extract_if(.., |(_, deadline)| now.is_none_or(|now| *deadline <= now));
        due.flat_map(|(doomed, _)| doomed).collect()
    }
}
