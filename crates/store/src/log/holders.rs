//! Finding entries by the blobs that they hold: duplicates, hidden content and the names of pins.

use cliplog_formats::{Content, Encoding};
use redb::ReadableTable;

use super::entry::Entry;
use super::event::{BlobId, EntryId, Part};
use super::reader::Reader;
use super::tables::{EVENT_HOLDER, Mode};
use crate::error::Result;
use crate::sealing::Role;

impl<M: Mode> Reader<'_, M> {
    /// The entries that hold exactly these bytes, now or in an earlier value.
    pub fn holders_of(&self, bytes: &[u8]) -> Result<Vec<Entry>> {
        match self.find_blob(Role::Copied, bytes)? {
            Some(blob) => self.holders(blob),
            None => Ok(Vec::new()),
        }
    }

    fn holders(&self, blob: BlobId) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for row in self.tables.holders.range((blob.0, 0)..(blob.0, EVENT_HOLDER))? {
            let (_, id) = row?.0.value();
            entries.extend(self.entry(id)?);
        }
        Ok(entries)
    }

    /// The entries whose present value is exactly `parts`, oldest first.
    pub fn twins(&self, parts: &[Part]) -> Result<Vec<Entry>> {
        let mut twins = Vec::new();
        let mut from = 0;
        while let Some(id) = self.next_holder_of_all(parts, from)? {
            twins.extend(self.entry(id)?);
            from = id + 1;
        }
        twins.retain(|entry| entry.parts == parts);
        twins.sort_by_key(Entry::position);
        Ok(twins)
    }

    /// As [`Self::twins`], for a value that may not be stored.
    pub fn twins_of<'v>(&self, value: impl Iterator<Item = (Encoding, &'v [u8])>) -> Result<Vec<Entry>> {
        let mut parts = Vec::new();
        for (encoding, bytes) in value {
            let Some(blob) = self.find_blob(Role::Copied, bytes)? else { return Ok(Vec::new()) };
            parts.push(Part { encoding, blob, size: bytes.len() as u32 });
        }
        self.twins(&parts)
    }

    fn next_holder(&self, blob: BlobId, from: EntryId) -> Result<Option<EntryId>> {
        let row = self.tables.holders.range((blob.0, from)..(blob.0, EVENT_HOLDER))?.next().transpose()?;
        Ok(row.map(|(key, _)| key.value().1))
    }

    /// The first entry from `from` on that holds every part. It skips ahead by each part's holders in
    /// turn, so a part that many share costs little.
    fn next_holder_of_all(&self, parts: &[Part], mut from: EntryId) -> Result<Option<EntryId>> {
        let mut agreeing = 0;
        for part in parts.iter().cycle() {
            let Some(id) = self.next_holder(part.blob, from)? else { break };
            agreeing = if id == from { agreeing + 1 } else { 1 };
            from = id;
            if agreeing == parts.len() {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Whether a hidden entry holds any of these bytes.
    pub fn hides(&self, content: &Content) -> Result<bool> {
        self.has_hidden_holder(content, |_, _| true)
    }

    /// As [`Self::hides`], leaving earlier values aside.
    pub fn hides_as_present_value(&self, content: &Content) -> Result<bool> {
        self.has_hidden_holder(content, |entry, blob| entry.parts.iter().any(|part| part.blob == blob))
    }

    fn has_hidden_holder(&self, content: &Content, counts: fn(&Entry, BlobId) -> bool) -> Result<bool> {
        if self.hidden_count()? == 0 {
            return Ok(false);
        }
        for value in content.iter().filter(|value| !value.bytes.is_empty()) {
            let Some(blob) = self.find_blob(Role::Copied, &value.bytes)? else { continue };
            if self.first_holder_among(&self.tables.hidden, blob, |entry| counts(entry, blob))?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The pin that has exactly this name.
    pub fn pin_named(&self, name: &str) -> Result<Option<EntryId>> {
        let Some(label) = self.find_blob(Role::Label, name.as_bytes())? else { return Ok(None) };
        self.first_holder_among(&self.tables.pinned, label, |entry| entry.pin_name == Some(label))
    }

    /// The first wanted entry that holds `blob` and is in `ids`. It skips ahead by each of the two in turn.
    fn first_holder_among(
        &self,
        ids: &M::Table<EntryId, ()>,
        blob: BlobId,
        is_wanted: impl Fn(&Entry) -> bool,
    ) -> Result<Option<EntryId>> {
        let mut from = 0;
        while let Some(holder) = self.next_holder(blob, from)? {
            let Some(row) = ids.range(holder..)?.next() else { break };
            let id = row?.0.value();
            if id == holder && self.entry(id)?.is_some_and(|entry| is_wanted(&entry)) {
                return Ok(Some(id));
            }
            from = id.max(holder + 1);
        }
        Ok(None)
    }
}
