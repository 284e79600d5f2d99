//! The paste queue. It is kept in memory only, and names entries by their ids.

use std::collections::VecDeque;

use cliplog_protocol::model::{EntryId, PasteQueue, QueueChange};
use cliplog_protocol::{Error, Result};
use cliplog_store::Actor;

use crate::policy::Source;

const LENGTH_LIMIT: usize = 1000;

#[derive(Default)]
pub(super) struct Queued {
    is_collecting: bool,
    ids: VecDeque<EntryId>,
    /// A second press of the copy key, or another manager's takeover, must not add an entry twice.
    last_recorded: Option<EntryId>,
}

impl Queued {
    /// Only what the owner copies joins: no guest's write, and no entry that is put back.
    pub fn note_recorded(&mut self, id: EntryId, source: &Source) {
        let is_repeat = self.last_recorded.replace(id) == Some(id);
        let is_owners_copy = matches!(source, Source::Copied | Source::Written(Actor::Owner));
        if self.is_collecting && is_owners_copy && !is_repeat && self.ids.len() < LENGTH_LIMIT {
            self.ids.push_back(id);
        }
    }

    /// Entries that do not exist any more leave it first.
    pub fn change(&mut self, change: QueueChange, exists: impl Fn(EntryId) -> bool) -> Result<PasteQueue> {
        self.ids.retain(|&id| exists(id));
        match change {
            QueueChange::None => {}
            QueueChange::Start => {
                self.is_collecting = true;
                self.last_recorded = None;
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
                    let place = self.ids.iter().position(|&queued| queued == id);
                    self.ids.remove(place.unwrap_or(usize::MAX));
                }
            }
            QueueChange::Clear => *self = Self::default(),
        }
        Ok(PasteQueue { is_collecting: self.is_collecting, ids: self.ids.clone().into() })
    }
}
