//! What goes into the log beside the changes. No note holds content.

use std::mem;

use cliplog_store::{Batch, EntryId};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

const IDS_PER_NOTE: usize = 1000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Note {
    Cleared {
        client: Option<String>,
    },
    /// `shown` are those that guests could see.
    Forgotten {
        count: usize,
        shown: Vec<EntryId>,
    },
    Removed {
        what: String,
        private: bool,
    },
    /// `entry` is 0 where there is none.
    RuleFailed {
        problem: String,
        entry: EntryId,
    },
    Read(Read),
    Paused,
    Resumed,
    AccessChanged,
}

/// What a guest was given.
#[derive(Serialize, Deserialize)]
pub(super) struct Read {
    pub client: String,
    pub what: String,
    pub entries: Vec<EntryId>,
}

impl Note {
    pub fn forgotten(count: usize, mut shown: Vec<EntryId>) -> Self {
        shown.truncate(IDS_PER_NOTE);
        Self::Forgotten { count, shown }
    }

    pub fn log(&self, batch: &mut Batch) -> cliplog_store::Result<()> {
        batch.note(&serde_json::to_vec(self).expect("a note is plain data"))
    }
}

/// Reads that wait to be logged together, so that no read waits for the disk.
#[derive(Default)]
pub(super) struct PendingReads(Mutex<Vec<Read>>);

impl PendingReads {
    /// Returns how many notes wait.
    pub fn add(&self, client: &str, what: &str, mut entries: Vec<EntryId>) -> usize {
        let mut reads = self.0.lock();
        let has_room = |read: &Read| read.entries.len() < IDS_PER_NOTE;
        match reads.iter_mut().find(|read| read.client == client && read.what == what && has_room(read)) {
            Some(read) => {
                entries.retain(|id| !read.entries.contains(id));
                read.entries.extend(entries);
            }
            None => reads.push(Read { client: client.to_owned(), what: what.to_owned(), entries }),
        }
        reads.len()
    }

    pub fn take(&self) -> Vec<Read> {
        mem::take(&mut self.0.lock())
    }
}
