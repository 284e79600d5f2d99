//! The paste queue. It is kept in memory only, and names entries by their ids.

use std::collections::VecDeque;

use cliplog_protocol::model::{EntryId, PasteQueue, QueueChange};
use cliplog_protocol::time::Micros;
use cliplog_protocol::{Error, Result};
use cliplog_store::Actor;

use crate::policy::Source;

const LENGTH_LIMIT: usize = 1000;
/// Left alone for this long after its last paste, a queue is done with.
const IDLE_LIMIT: Micros = 5 * 60 * 1_000_000;

#[derive(Default)]
pub(super) struct PasteQueueState {
    is_collecting: bool,
    ids: VecDeque<EntryId>,
    /// A second press of the copy key, or another manager's takeover, must not add an entry twice.
    last_recorded: Option<EntryId>,
    /// When its last entry was taken out.
    emptied_at: Option<Micros>,
}

impl PasteQueueState {
    /// Only what the owner copies joins: no guest's write, and no entry that is put back.
    pub fn note_recorded(&mut self, id: EntryId, source: &Source, now: Micros) {
        self.end_if_idle(now);
        let is_repeat = self.last_recorded == Some(id);
        self.last_recorded = Some(id);
        let is_owners_copy = matches!(source, Source::Copied | Source::Written(Actor::Owner));
        if self.is_collecting && is_owners_copy && !is_repeat && self.ids.len() < LENGTH_LIMIT {
            self.ids.push_back(id);
        }
    }

    fn end_if_idle(&mut self, now: Micros) {
        if self.ids.is_empty() && self.emptied_at.is_some_and(|at| now.saturating_sub(at) > IDLE_LIMIT) {
            *self = Self::default();
        }
    }

    /// Entries that do not exist any more leave it first.
    pub fn change(
        &mut self,
        change: QueueChange,
        now: Micros,
        exists: impl Fn(EntryId) -> bool,
    ) -> Result<PasteQueue> {
        self.end_if_idle(now);
        self.ids.retain(|&id| exists(id));
        match change {
            QueueChange::None => {}
            QueueChange::Start => {
                self.is_collecting = true;
                self.last_recorded = None;
                self.emptied_at = None;
            }
            QueueChange::Add(ids) => {
                if self.ids.len() + ids.len() > LENGTH_LIMIT {
                    return Err(Error::invalid("ids", format!("the queue has a limit of {LENGTH_LIMIT}")));
                }
                if let Some(&missing) = ids.iter().find(|&&id| !exists(id)) {
                    return Err(Error::no_entry(missing));
                }
                self.ids.extend(ids);
            }
            QueueChange::Remove(ids) => {
                for id in ids {
                    if let Some(place) = self.ids.iter().position(|&queued| queued == id) {
                        self.ids.remove(place);
                    }
                }
                self.emptied_at = self.ids.is_empty().then_some(now);
            }
            QueueChange::Clear => *self = Self::default(),
        }
        Ok(PasteQueue { is_collecting: self.is_collecting, ids: self.ids.clone().into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_queue_that_was_pasted_to_its_end_collects_only_for_a_while() {
        for (pause, expected) in [(IDLE_LIMIT, vec![2]), (IDLE_LIMIT + 1, vec![])] {
            let mut queue = PasteQueueState::default();
            for change in [QueueChange::Start, QueueChange::Add(vec![1]), QueueChange::Remove(vec![1])] {
                queue.change(change, 0, |_| true).unwrap();
            }
            queue.note_recorded(2, &Source::Copied, pause);
            assert_eq!(queue.change(QueueChange::None, 10 * pause, |_| true).unwrap().ids, expected);
        }
    }
}
