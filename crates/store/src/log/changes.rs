//! The changes that a batch can make to entries, shelves and notes. Erasing an entry is in `batch.rs`.

use std::ops::Deref;

use cliplog_formats::{Content, Encoding, Kind};
use cliplog_text::vector::Vector;
use redb::{ReadableTable, ReadableTableMetadata};

use super::batch::Batch;
use super::counters::VectorEditions;
use super::entry::Entry;
use super::event::{AppFormat, BlobId, Change, Derivation, EntryId, Origin, Part, Shelf};
use super::unshared::Unshared;
use crate::clock::Micros;
use crate::error::{Error, Result};
use crate::sealing::Role;

/// Past this many notes, the oldest tenth go.
const NOTE_LIMIT: u64 = 20_000;

/// A copy whose bytes are stored, for an entry to take up.
pub struct Parts {
    pub(super) parts: Vec<Part>,
    kind: Kind,
}

/// Where a copy came from. Only an import knows times and counts of its own.
#[derive(Clone, Copy)]
pub struct Provenance<'a> {
    pub origin: Origin,
    pub app: Option<&'a str>,
    pub copied_at: Option<Micros>,
    pub first_copied_at: Option<Micros>,
    pub copy_count: u64,
}

impl<'a> Provenance<'a> {
    pub fn now(origin: Origin, app: Option<&'a str>) -> Self {
        Self { origin, app, copied_at: None, first_copied_at: None, copy_count: 1 }
    }
}

impl Deref for Parts {
    type Target = [Part];

    fn deref(&self) -> &[Part] {
        &self.parts
    }
}

impl Batch<'_> {
    /// Stores the bytes of a copy, for [`Self::add`] or [`Self::edit`].
    pub fn put(&mut self, content: &Content) -> Result<Parts> {
        let parts = content.iter().map(|value| self.put_part(value.encoding, &value.bytes));
        Ok(Parts { parts: parts.collect::<Result<_>>()?, kind: content.kind() })
    }

    pub fn add(&mut self, Parts { parts, kind }: Parts, from: Provenance) -> Result<Entry> {
        let Provenance { origin, app, copied_at, first_copied_at, copy_count } = from;
        self.counters.last_id += 1;
        let id = self.counters.last_id;
        let app = self.blobs.put_common_label(&mut self.reader, app)?;
        let added = Change::Added { id, origin, parts, kind, app, copied_at, first_copied_at, copy_count };
        let (number, event) = self.append(None, added)?;
        let entry = self.project(None, number, &event)?;
        self.unindex(entry.position())?;
        Ok(entry)
    }

    pub fn copy_again(&mut self, id: EntryId, from: Provenance) -> Result<Entry> {
        let before = self.entry(id)?.ok_or(Error::NoSuchEntry)?;
        self.reader.count_as_stale(&before)?;
        let app = self.blobs.put_common_label(&mut self.reader, from.app)?;
        let again = Change::CopiedAgain { id, origin: from.origin, app, copied_at: from.copied_at };
        self.change_and_unindex(again)
    }

    pub fn edit(&mut self, id: EntryId, new: Parts, replaced_at: Option<Micros>) -> Result<Entry> {
        self.reader.drop_vectors(id)?;
        self.change_and_unindex(Change::Edited { id, parts: new.parts, kind: new.kind, replaced_at })
    }

    /// Keeps the text that was found in an entry's image, which may be none.
    pub fn recognise(&mut self, id: EntryId, text: &str) -> Result<Entry> {
        if text.is_empty() {
            return self.derive(id, Derivation::RecognisedText, Some(&[]));
        }
        let text = self.put_part(Encoding::Utf8, text.as_bytes())?;
        self.reader.drop_vectors(id)?;
        self.change_and_unindex(Change::Recognised { id, text })
    }

    /// With no value, it notes that the work has failed.
    pub fn derive(&mut self, id: EntryId, what: Derivation, value: Option<&[u8]>) -> Result<Entry> {
        let value = value.map(|bytes| self.put_label(bytes)).transpose()?;
        self.change(Change::Derived { id, what, value })
    }

    /// Gives an entry a vector for each text that it reads as. One that has changed since is left waiting.
    pub fn set_vectors(&mut self, entry: &Entry, vectors: &[(String, Vector)]) -> Result<()> {
        let is_unchanged = self.entry(entry.id)?.is_some_and(|now| now.last_event == entry.last_event);
        if is_unchanged {
            self.reader.put_vectors(entry, vectors)
        } else {
            self.reader.drop_vectors(entry.id)
        }
    }

    /// Drops the vectors of at most `limit` entries, and says whether that was the last of them.
    pub fn clear_vectors(&mut self, limit: usize) -> Result<bool> {
        self.counters.vectors = VectorEditions::default();
        for _ in 0..limit {
            if self.reader.tables.vectors.pop_last()?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn set_vector_editions(&mut self, editions: VectorEditions) {
        self.counters.vectors = editions;
    }

    pub fn pin(&mut self, id: EntryId, pinned: bool) -> Result<Entry> {
        self.change(Change::Pinned { id, pinned })
    }

    /// Sets a pin's name and its place among the pins.
    pub fn arrange(&mut self, id: EntryId, name: Option<&str>, position: Option<u64>) -> Result<Entry> {
        let name = name.map(|name| self.put_label(name.as_bytes())).transpose()?;
        self.change(Change::Arranged { id, name, position })
    }

    pub fn hide(&mut self, id: EntryId, hidden: bool) -> Result<Entry> {
        self.change(Change::Hidden { id, hidden })
    }

    /// Sets whether guests may read the entry unmasked.
    pub fn allow(&mut self, id: EntryId, allowed: bool) -> Result<Entry> {
        self.reader.drop_vectors(id)?;
        self.change_and_unindex(Change::Allowed { id, allowed })
    }

    pub fn expire(&mut self, id: EntryId, at: Micros) -> Result<Entry> {
        self.change(Change::Expires { id, at })
    }

    pub fn set_source(&mut self, id: EntryId, address: &str) -> Result<Entry> {
        let address = self.put_label(address.as_bytes())?;
        self.change_and_unindex(Change::Sourced { id, address })
    }

    /// Replaces the entry's application formats, each a type's name and its bytes.
    pub fn attach(&mut self, id: EntryId, given: &[(&str, &[u8])]) -> Result<Entry> {
        let mut formats = Vec::new();
        for (name, bytes) in given {
            let name = self.put_label(name.as_bytes())?;
            formats.push(AppFormat { name, blob: self.put_label(bytes)?, size: bytes.len() as u32 });
        }
        self.change(Change::Attached { id, formats })
    }

    /// Sets a name on a shelf. The value that it replaces is erased.
    pub fn define(&mut self, shelf: Shelf, name: &str, body: &[u8]) -> Result<()> {
        self.undefine(shelf, name)?;
        self.track_shelf(shelf)?;
        let name = self.put_label(name.as_bytes())?;
        let body = self.blobs.put(&mut self.reader, Role::Copied, body)?;
        self.log_without_entry(Change::Defined { shelf, name, body })
    }

    /// Says whether the name was in use.
    pub fn undefine(&mut self, shelf: Shelf, name: &str) -> Result<bool> {
        let Some(number) = self.defining_event(shelf, name)? else { return Ok(false) };
        self.remove_event(number)?;
        self.track_shelf(shelf)?;
        Ok(true)
    }

    /// Logs something that happened and changes no entry.
    pub fn note(&mut self, body: &[u8]) -> Result<()> {
        if self.tables.notes.len()? >= NOTE_LIMIT {
            let oldest = self.tables.notes.range(..)?.take(NOTE_LIMIT as usize / 10);
            let oldest = oldest.map(|row| Ok(row?.0.value())).collect::<Result<Vec<_>>>()?;
            for number in oldest {
                self.remove_event(number)?;
            }
        }
        let body = self.put_label(body)?;
        self.log_without_entry(Change::Noted { body })
    }

    fn track_shelf(&mut self, shelf: Shelf) -> Result<()> {
        if shelf == Shelf::Variables { self.track(Unshared::Variables) } else { Ok(()) }
    }

    fn put_part(&mut self, encoding: Encoding, bytes: &[u8]) -> Result<Part> {
        let blob = self.blobs.put(&mut self.reader, Role::Copied, bytes)?;
        Ok(Part { encoding, blob, size: bytes.len() as u32 })
    }

    /// A label is never found by a search for an entry's bytes.
    fn put_label(&mut self, bytes: &[u8]) -> Result<BlobId> {
        self.blobs.put(&mut self.reader, Role::Label, bytes)
    }
}
