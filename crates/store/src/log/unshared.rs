//! The changes that sync has yet to look at, and the rows in which it keeps what it knows.

use std::ops::Range;

use redb::{ReadableTable, ReadableTableMetadata};

use super::counters::Tracking;
use super::event::EntryId;
use super::reader::Reader;
use super::tables::{Mode, Writing};
use crate::error::{Error, Result};

/// No entry has this id. It is the last, so that variables come after the entries that they were made from.
const VARIABLES: EntryId = EntryId::MAX;

/// A change that sync has not looked at yet.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unshared {
    /// It is new, has changed, or was evicted.
    Entry(EntryId),
    Forgotten(EntryId),
    Expired(EntryId),
    /// Forgotten at a guest's wish.
    Deleted(EntryId),
    /// A variable was set or removed.
    Variables,
}

impl Unshared {
    fn row(self) -> (EntryId, u8) {
        match self {
            Self::Entry(id) => (id, 0),
            Self::Forgotten(id) => (id, 1),
            Self::Expired(id) => (id, 2),
            Self::Deleted(id) => (id, 3),
            Self::Variables => (VARIABLES, 0),
        }
    }

    fn of_row(row: (EntryId, u8)) -> Self {
        match row {
            (VARIABLES, _) => Self::Variables,
            (id, 1) => Self::Forgotten(id),
            (id, 2) => Self::Expired(id),
            (id, 3) => Self::Deleted(id),
            (id, _) => Self::Entry(id),
        }
    }
}

impl<M: Mode> Reader<'_, M> {
    pub fn tracking(&self) -> Result<Tracking> {
        Ok(self.tables.counters()?.tracking)
    }

    pub fn has_unshared(&self) -> Result<bool> {
        Ok(!self.tables.unshared.is_empty()?)
    }

    /// Whether such a change, or another to the same thing, waits.
    pub fn is_unshared(&self, change: Unshared) -> Result<bool> {
        Ok(self.tables.unshared.get(change.row().0)?.is_some())
    }

    pub fn shared_row(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(self.tables.shared.get(key)?.map(|row| row.value().to_vec()))
    }

    /// Visits the rows from the highest key down, while `visit` says to go on.
    pub fn visit_shared_rows<E: From<Error>>(
        &self,
        keys: Range<&[u8]>,
        mut visit: impl FnMut(&[u8], &[u8]) -> std::result::Result<bool, E>,
    ) -> std::result::Result<(), E> {
        for row in self.tables.shared.range(keys).map_err(Error::from)?.rev() {
            let (key, value) = row.map_err(Error::from)?;
            if !visit(key.value(), value.value())? {
                break;
            }
        }
        Ok(())
    }
}

impl Reader<'_, Writing<'_>> {
    pub(super) fn note_unshared(&mut self, change: Unshared) -> Result<()> {
        let (id, what) = change.row();
        self.tables.unshared.insert(id, what)?;
        Ok(())
    }

    pub(super) fn pop_unshared(&mut self) -> Result<Option<Unshared>> {
        let row = self.tables.unshared.pop_first()?;
        Ok(row.map(|(id, what)| Unshared::of_row((id.value(), what.value()))))
    }
}
