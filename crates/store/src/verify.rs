//! Checks every hash, and a replay of the log against the projections.

use std::collections::BTreeSet;

use redb::{ReadableTable, ReadableTableMetadata};

use crate::keys::Role;
use crate::projection::{entry_rows, event_rows};
use crate::tables::EVENT_HOLDER;
use crate::{BlobId, Entry, EntryId, Event, Result, Snapshot, Store};

#[derive(Debug, Default, PartialEq)]
pub struct Report {
    pub entries: u64,
    pub events: u64,
    pub blobs: u64,
    /// Entries with a blob that cannot be read.
    pub damaged_entries: BTreeSet<EntryId>,
    /// Blobs of variables, rules and notes that cannot be read.
    pub damaged_others: u64,
    /// Places where a replay of the log and the projections disagree.
    pub mismatches: u64,
    /// Index files that do not open. They are made again by themselves.
    pub damaged_segments: u64,
}

impl Report {
    pub fn is_sound(&self) -> bool {
        self.damaged_entries.is_empty() && self.damaged_others == 0 && self.mismatches == 0
    }
}

impl Store {
    /// Recording goes on meanwhile.
    pub fn verify(&self) -> Result<Report> {
        let snapshot = self.snapshot()?;
        let mut report = Report {
            entries: snapshot.entry_count()?,
            events: snapshot.tables.events.len()?,
            blobs: snapshot.tables.blobs.len()?,
            mismatches: snapshot.replay_mismatches()?,
            damaged_segments: snapshot.check_segments()?,
            ..Report::default()
        };
        let mut last = None;
        let mut held = 0;
        for row in snapshot.tables.holders.range(..)? {
            let (slot, _) = row?.0.value();
            if last.replace(slot) == Some(slot) {
                continue;
            }
            held += 1;
            if snapshot.is_intact(BlobId(slot)) {
                continue;
            }
            // A blob that was forgotten since the snapshot has lost its key, and that is no damage.
            let _writer = self.writer.lock();
            let fresh = self.snapshot()?;
            for row in fresh.tables.holders.range((slot, 0)..=(slot, u64::MAX))? {
                match row?.0.value().1 {
                    _ if fresh.is_intact(BlobId(slot)) => break,
                    EVENT_HOLDER.. => report.damaged_others += 1,
                    id => drop(report.damaged_entries.insert(id)),
                }
            }
        }
        report.mismatches += u64::from(held < report.blobs);
        Ok(report)
    }
}

impl Snapshot<'_> {
    fn is_intact(&self, blob: BlobId) -> bool {
        let (Ok(bytes), Ok((address, _))) = (self.blob(blob), self.store.slots.read(blob.0)) else {
            return false;
        };
        [Role::Copied, Role::Label].into_iter().any(|role| self.store.keys.address(role, &bytes) == address)
    }

    /// Replays entry by entry, so that memory does not grow with the history.
    fn replay_mismatches(&self) -> Result<u64> {
        let (mut mismatches, mut events, mut rows, mut weight) = (0, 0, 0, 0);
        let mut expect = |expected: Vec<_>| -> Result<u64> {
            rows += expected.len() as u64;
            expected.into_iter().map(|row| Ok(u64::from(!self.tables.has(row)?))).sum()
        };
        for row in self.tables.entries.range(..)? {
            let (id, bytes) = row?;
            let replayed = postcard::from_bytes(bytes.value()).ok().filter(|entry: &Entry| {
                let replay = |events: Vec<(u64, Event)>| {
                    let step = |entry, (number, event): &_| Entry::after(entry, *number, event).map(Some);
                    events.iter().try_fold(None, step)
                };
                let replayed = self.events_of(entry).and_then(replay);
                entry.id == id.value() && replayed.is_ok_and(|replayed| replayed.as_ref() == Some(entry))
            });
            match replayed {
                Some(entry) => {
                    (events, weight) = (events + entry.events, weight + entry.disk_weight());
                    mismatches += expect(entry_rows(&entry))?;
                }
                None => mismatches += 1,
            }
        }
        for row in self.tables.events.range(..)? {
            let (number, bytes) = row?;
            if let Ok(event) = Event::decode(bytes.value())
                && event.change.entry().is_none()
            {
                events += 1;
                mismatches += expect(event_rows(number.value(), &event))?;
            }
        }
        let stored = [self.tables.events.len()?, self.tables.row_count()?, self.tables.counters()?.weight];
        Ok(mismatches + u64::from([events, rows, weight] != stored))
    }
}
