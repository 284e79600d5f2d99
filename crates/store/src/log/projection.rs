//! The rows that follow from events. Writing, replaying and verifying all ask here.

use redb::{ReadableTable, ReadableTableMetadata};

use super::entry::{Derived, Entry};
use super::event::{Change, EntryId, Event};
use super::tables::{EVENT_HOLDER, Mode, Tables, Writing};
use crate::clock::Micros;
use crate::error::Result;
use crate::sealing::Slot;

/// Lighter entries are not listed by weight.
const HEAVY: u64 = 8 << 10;

/// A row of a lookup table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Row {
    Recency((Micros, EntryId)),
    Holder((Slot, u64)),
    Pinned(EntryId),
    Hidden(EntryId),
    Unrecognised(EntryId),
    Unreadable(EntryId),
    Expiring((Micros, EntryId)),
    Guests((Micros, EntryId)),
    Heavy((u64, EntryId)),
    Note(u64),
    Definition((u8, Slot), u64),
}

/// In order, so that two sets are quick to compare.
pub(crate) fn entry_rows(entry: &Entry) -> Vec<Row> {
    let id = entry.id;
    let mut rows = vec![Row::Recency(entry.position().key())];
    rows.extend(entry.blobs().into_iter().map(|blob| Row::Holder((blob.0, id))));
    if entry.pinned {
        rows.push(Row::Pinned(id));
    }
    if entry.hidden {
        rows.push(Row::Hidden(id));
    }
    match entry.recognition() {
        Some(Derived::Waiting) => rows.push(Row::Unrecognised(id)),
        Some(Derived::Failed) => rows.push(Row::Unreadable(id)),
        Some(Derived::Done(_)) | None => {}
    }
    if let Some(at) = entry.expires_at
        && !entry.is_pinned_by_owner()
    {
        rows.push(Row::Expiring((at, id)));
    }
    if entry.belongs_to_guests {
        rows.push(Row::Guests(entry.position().key()));
    }
    let weight = entry.disk_weight();
    if weight >= HEAVY {
        rows.push(Row::Heavy((weight, id)));
    }
    rows
}

/// The rows of an event that is about no entry.
pub(crate) fn event_rows(number: u64, event: &Event) -> Vec<Row> {
    let holder = |slot| Row::Holder((slot, EVENT_HOLDER | number));
    match event.change {
        Change::Defined { shelf, name, body } => {
            vec![holder(name.0), holder(body.0), Row::Definition((shelf as u8, name.0), number)]
        }
        Change::Noted { body } => vec![holder(body.0), Row::Note(number)],
        _ => Vec::new(),
    }
}

/// Runs `$action` with the table, key and value of a row.
macro_rules! with_row {
    ($tables:expr, $row:expr, |$table:ident, $key:ident, $value:pat_param| $action:expr) => {
        with_row!(@ $tables, $row, $table, $key, $value, $action,
            Recency recency, Holder holders, Pinned pinned, Hidden hidden, Unrecognised unrecognised,
            Unreadable unreadable, Expiring expiring, Guests guests, Heavy heavy, Note notes)
    };
    (@ $tables:expr, $row:expr, $table:ident, $key:ident, $value:pat_param, $action:expr,
        $($variant:ident $field:ident),*) => {
        match ($row, $tables) {
            $((Row::$variant($key), Tables { $field: $table, .. }) => {
                let $value = ();
                $action
            })*
            (Row::Definition($key, $value), Tables { definitions: $table, .. }) => $action,
        }
    };
}

impl<M: Mode> Tables<M> {
    pub fn has(&self, row: Row) -> Result<bool> {
        Ok(with_row!(self, row, |table, key, value| table.get(key)?.map(|found| found.value())
            == Some(value)))
    }

    pub fn row_count(&self) -> Result<u64> {
        let lengths = [
            self.recency.len()?,
            self.holders.len()?,
            self.pinned.len()?,
            self.hidden.len()?,
            self.unrecognised.len()?,
            self.unreadable.len()?,
            self.expiring.len()?,
            self.guests.len()?,
            self.heavy.len()?,
            self.notes.len()?,
            self.definitions.len()?,
        ];
        Ok(lengths.iter().sum())
    }
}

impl Tables<Writing<'_>> {
    pub fn add(&mut self, row: Row) -> Result<()> {
        with_row!(self, row, |table, key, value| drop(table.insert(key, value)?));
        Ok(())
    }

    pub fn remove(&mut self, row: Row) -> Result<()> {
        with_row!(self, row, |table, key, _| drop(table.remove(key)?));
        Ok(())
    }
}
