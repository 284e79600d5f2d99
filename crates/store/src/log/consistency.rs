//! Checking the projections against the events, without writing.

use redb::{ReadableTable, ReadableTableMetadata};

use super::entry::Entry;
use super::event::{EntryId, Event};
use super::projection::{Row, entry_rows, event_rows};
use super::reader::Reader;
use super::tables::Mode;
use crate::error::Result;

/// What the tables should add up to.
#[derive(Default, PartialEq)]
struct Totals {
    events: u64,
    rows: u64,
    weight: u64,
}

impl<M: Mode> Reader<'_, M> {
    /// How many places differ from a replay. It goes entry by entry, so memory does not grow with the history.
    pub(crate) fn replay_mismatches(&self) -> Result<u64> {
        let mut mismatches = 0;
        let mut expected = Totals::default();
        for row in self.tables.entries.range(..)? {
            let (id, bytes) = row?;
            let Some(entry) = self.entry_if_as_replayed(id.value(), bytes.value()) else {
                mismatches += 1;
                continue;
            };
            expected.events += entry.events;
            expected.weight += entry.disk_weight();
            mismatches += self.count_missing(entry_rows(&entry), &mut expected)?;
        }
        for row in self.tables.events.range(..)? {
            let (number, bytes) = row?;
            if let Ok(event) = Event::decode_row(number.value(), bytes.value())
                && event.change.entry().is_none()
            {
                expected.events += 1;
                mismatches += self.count_missing(event_rows(number.value(), &event), &mut expected)?;
            }
        }
        let stored = Totals {
            events: self.tables.events.len()?,
            rows: self.tables.row_count()?,
            weight: self.tables.counters()?.weight,
        };
        Ok(mismatches + u64::from(expected != stored))
    }

    fn entry_if_as_replayed(&self, id: EntryId, row: &[u8]) -> Option<Entry> {
        let stored: Entry = postcard::from_bytes(row).ok()?;
        let mut replayed = None;
        for (number, event) in self.events_of(&stored).ok()? {
            replayed = Some(Entry::after(replayed, number, &event).ok()?);
        }
        replayed.filter(|replayed| replayed.id == id && *replayed == stored)
    }

    fn count_missing(&self, rows: Vec<Row>, expected: &mut Totals) -> Result<u64> {
        expected.rows += rows.len() as u64;
        rows.into_iter().map(|row| Ok(u64::from(!self.tables.has(row)?))).sum()
    }
}
