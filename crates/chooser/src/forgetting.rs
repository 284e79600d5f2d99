//! Entries that are out of the list, and are erased in a moment unless that is taken back.

use std::time::{Duration, Instant};

use cliplog_protocol::model::EntryId;

const UNDO_TIME: Duration = Duration::from_secs(6);

#[derive(Default)]
pub(crate) struct Forgetting {
    /// The oldest first, each with the time at which it is final.
    steps: Vec<(Vec<EntryId>, Instant)>,
}

impl Forgetting {
    pub fn add(&mut self, ids: Vec<EntryId>) {
        self.steps.push((ids, Instant::now() + UNDO_TIME));
    }

    pub fn holds(&self, id: EntryId) -> bool {
        self.steps.iter().any(|(ids, _)| ids.contains(&id))
    }

    pub fn count(&self) -> usize {
        self.steps.iter().map(|(ids, _)| ids.len()).sum()
    }

    pub fn take_back(&mut self) -> Option<Vec<EntryId>> {
        self.steps.pop().map(|(ids, _)| ids)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.steps.first().map(|&(_, deadline)| deadline)
    }

    /// With no time given, all of them.
    pub fn take_due(&mut self, now: Option<Instant>) -> Vec<EntryId> {
        let due = self.steps.extract_if(.., |(_, deadline)| now.is_none_or(|now| *deadline <= now));
        due.flat_map(|(ids, _)| ids).collect()
    }
}
