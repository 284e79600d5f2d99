//! Reading the named values on the shelves: variables, secrets, rules and settings.

use bytes::Bytes;
use redb::ReadableTable;

use super::event::{BlobId, Change, Shelf};
use super::reader::Reader;
use super::tables::Mode;
use crate::clock::Micros;
use crate::error::Result;
use crate::sealing::Role;

impl<M: Mode> Reader<'_, M> {
    pub(crate) fn defining_event(&self, shelf: Shelf, name: &str) -> Result<Option<u64>> {
        // Looking up a name loads every address, which an empty shelf is not worth.
        if self.defining_events(shelf)?.next().is_none() {
            return Ok(None);
        }
        let Some(name) = self.find_blob(Role::Label, name.as_bytes())? else { return Ok(None) };
        let row = self.tables.definitions.get((shelf as u8, name.0))?;
        Ok(row.map(|number| number.value()))
    }

    fn defining_events(&self, shelf: Shelf) -> Result<impl Iterator<Item = Result<u64>>> {
        let rows = self.tables.definitions.range((shelf as u8, 0)..=(shelf as u8, u32::MAX))?;
        Ok(rows.map(|row| Ok(row?.1.value())))
    }

    pub fn definition(&self, shelf: Shelf, name: &str) -> Result<Option<Bytes>> {
        let Some(number) = self.defining_event(shelf, name)? else { return Ok(None) };
        match self.event(number)?.change {
            Change::Defined { body, .. } => self.blob(body).map(Some),
            _ => Ok(None),
        }
    }

    /// The place in the order at which the name was last set.
    pub fn defined_at(&self, shelf: Shelf, name: &str) -> Result<Option<Micros>> {
        self.defining_event(shelf, name)?.map(|number| Ok(self.event(number)?.at)).transpose()
    }

    pub fn definition_count(&self, shelf: Shelf) -> Result<usize> {
        Ok(self.defining_events(shelf)?.count())
    }

    /// The names on a shelf, in order, each with its body's blob.
    pub fn definitions(&self, shelf: Shelf) -> Result<Vec<(String, BlobId)>> {
        let mut named = Vec::new();
        for number in self.defining_events(shelf)? {
            if let Change::Defined { name, body, .. } = self.event(number?)?.change
                && let Some(name) = self.label(name)
            {
                named.push((name, body));
            }
        }
        named.sort();
        Ok(named)
    }
}
