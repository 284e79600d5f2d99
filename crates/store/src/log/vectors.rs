//! Each entry's vectors. They are no events: they can be made again, and go with their model.
//!
//! A row's key comes from the seeds of the blobs that its text came from. So it needs no slot of its
//! own, and once any of those is erased, the row is noise wherever redb has left it.

use cliplog_formats::Format;
use cliplog_text::meaning::passage;
use cliplog_text::vector::Vector;
use redb::{ReadableTable, ReadableTableMetadata};

use super::counters::VectorEditions;
use super::entry::Entry;
use super::event::EntryId;
use super::reader::Reader;
use super::tables::{Mode, Writing};
use crate::error::Result;
use crate::sealing::{Cipher, Seed, random};

/// No event or entry begins so, and a rescue cannot take a stray row for one.
const ROW_PREFIX: [u8; 10] = [0xFF; 10];

/// Tells which text a vector is of, so that no audience gets the vector of what it may not read.
type Fingerprint = [u8; 16];

fn fingerprint(text: &str) -> Fingerprint {
    *blake3::hash(passage(text).as_bytes()).as_bytes().first_chunk().expect("a hash is longer than that")
}

impl<M: Mode> Reader<'_, M> {
    pub fn vector_editions(&self) -> Result<VectorEditions> {
        Ok(self.tables.counters()?.vectors)
    }

    /// How many entries have been embedded, be it with no vector for want of a text.
    pub fn embedded_count(&self) -> Result<u64> {
        Ok(self.tables.vectors.len()?)
    }

    pub fn is_embedded(&self, id: EntryId) -> Result<bool> {
        Ok(self.tables.vectors.get(id)?.is_some())
    }

    pub(crate) fn has_vector(&self, id: EntryId) -> Result<bool> {
        Ok(self.tables.vectors.get(id)?.is_some_and(|row| !row.value().is_empty()))
    }

    /// The vector of an entry that reads as `text`. One that is damaged counts as missing.
    pub fn vector(&self, entry: &Entry, text: &str) -> Option<Vector> {
        let row = self.tables.vectors.get(entry.id).ok()??;
        let (salt, sealed) = row.value().strip_prefix(&ROW_PREFIX)?.split_first_chunk()?;
        let mut bytes = sealed.to_vec();
        let length = self.vector_cipher(entry, salt).ok()?.open(0, &mut bytes, 0)?;
        let vectors: Vec<(Fingerprint, Vector)> = postcard::from_bytes(&bytes[..length]).ok()?;
        let wanted = fingerprint(text);
        vectors.into_iter().find(|(known, _)| *known == wanted).map(|(_, vector)| vector)
    }

    fn vector_cipher(&self, entry: &Entry, salt: &Seed) -> Result<Cipher> {
        let textual = entry.parts.iter().filter(|part| part.encoding.format() != Format::Image);
        let slots = textual.chain(&entry.recognised).map(|part| part.blob.0);
        self.vault.cipher_of_all(slots, salt)
    }
}

impl Reader<'_, Writing<'_>> {
    pub(super) fn put_vectors(&mut self, entry: &Entry, vectors: &[(String, Vector)]) -> Result<()> {
        let mut row = Vec::new();
        if !vectors.is_empty() {
            let salt = random();
            let vectors = Vec::from_iter(vectors.iter().map(|(text, vector)| (fingerprint(text), vector)));
            let head = [&ROW_PREFIX[..], &salt].concat();
            let sealed_from = head.len();
            row = postcard::to_extend(&vectors, head)?;
            self.vector_cipher(entry, &salt)?.seal(0, &mut row, sealed_from);
        }
        self.tables.vectors.insert(entry.id, &*row)?;
        Ok(())
    }

    pub(super) fn drop_vectors(&mut self, id: EntryId) -> Result<()> {
        self.tables.vectors.remove(id)?;
        Ok(())
    }

    /// A replay passes over an entry whose first event is damaged.
    pub(super) fn drop_vectors_of_no_entry(&mut self) -> Result<()> {
        let entries = &self.tables.entries;
        Ok(self.tables.vectors.retain(|id, _| !matches!(entries.get(id), Ok(None)))?)
    }
}
