//! Reading the log and its projections.

use std::collections::HashSet;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::Arc;

use bytes::Bytes;
use cliplog_formats::{Content, Format, RawValue, Representation};
use redb::{ReadableTable, ReadableTableMetadata};

use super::entry::Entry;
use super::event::{AppFormat, BlobId, Device, EntryId, Event, Part};
use super::position::Position;
use super::tables::{Mode, Tables, chunk_key};
use crate::clock::Micros;
use crate::error::{Error, Result};
use crate::sealing::{DAMAGED_BLOB, Role, Slot, Vault};

/// One consistent view of the history.
pub struct Reader<'s, M: Mode> {
    pub(crate) vault: Arc<Vault>,
    pub(crate) tables: Tables<M>,
    /// It must not outlive its store.
    store: PhantomData<&'s ()>,
}

impl<M: Mode> Reader<'_, M> {
    pub(crate) fn new(vault: Arc<Vault>, tables: Tables<M>) -> Self {
        Self { vault, tables, store: PhantomData }
    }

    pub fn entry(&self, id: EntryId) -> Result<Option<Entry>> {
        let Some(row) = self.tables.entries.get(id)? else { return Ok(None) };
        Ok(Some(postcard::from_bytes(row.value())?))
    }

    pub fn blob(&self, id: BlobId) -> Result<Bytes> {
        let sealed = self.tables.blobs.get(id.0)?.ok_or(DAMAGED_BLOB)?.value().to_vec();
        let find_chunk =
            |number| Ok(self.tables.chunks.get(chunk_key(id.0, number))?.map(|row| row.value().to_vec()));
        self.vault.open(id.0, sealed, find_chunk)
    }

    /// A name or a recognised text. One that is damaged costs only itself.
    pub fn label(&self, id: BlobId) -> Option<String> {
        String::from_utf8(self.blob(id).ok()?.into()).ok()
    }

    pub(crate) fn has_blob(&self, slot: Slot) -> Result<bool> {
        Ok(self.tables.blobs.get(slot)?.is_some())
    }

    pub(super) fn find_blob(&self, role: Role, bytes: &[u8]) -> Result<Option<BlobId>> {
        let address = self.vault.keys.address(role, bytes);
        for slot in self.vault.slots.find(&address)? {
            if self.has_blob(slot)? {
                return Ok(Some(BlobId(slot)));
            }
        }
        Ok(None)
    }

    pub fn content(&self, parts: &[Part]) -> Result<Content> {
        parts.iter().map(|part| self.representation(part)).collect()
    }

    /// As [`Self::content`], less the image, which lists and searches do not need.
    pub fn textual_content(&self, parts: &[Part]) -> Result<Content> {
        let textual = parts.iter().filter(|part| part.encoding.format() != Format::Image);
        textual.map(|part| self.representation(part)).collect()
    }

    /// One that is damaged costs only itself.
    pub fn app_formats(&self, entry: &Entry) -> Vec<RawValue> {
        let read = |format: &AppFormat| {
            Some(RawValue { name: self.label(format.name)?, bytes: self.blob(format.blob).ok()? })
        };
        entry.app_formats.iter().filter_map(read).collect()
    }

    /// Whether any of its copies was made in `period`.
    pub fn was_copied_in(&self, entry: &Entry, period: &RangeInclusive<Micros>) -> Result<bool> {
        if period.contains(&entry.copied_at) || period.contains(&entry.first_copied_at) {
            return Ok(true);
        }
        let is_around = entry.first_copied_at < *period.start() && entry.copied_at > *period.end();
        if !is_around || entry.copy_count <= 2 {
            return Ok(false);
        }
        let events = self.events_of(entry)?;
        Ok(events.iter().filter_map(|(_, event)| event.copied_at()).any(|at| period.contains(&at)))
    }

    fn representation(&self, part: &Part) -> Result<Representation> {
        Ok(Representation::new(part.encoding, self.blob(part.blob)?))
    }

    /// The entries within `range`, oldest first.
    pub fn positions(
        &self,
        range: RangeInclusive<Position>,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Position>>> {
        let rows = self.tables.recency.range(range.start().key()..=range.end().key())?;
        Ok(rows.map(|row| {
            let (at, id) = row?.0.value();
            Ok(Position { at, id })
        }))
    }

    pub fn newest_position(&self) -> Result<Option<Position>> {
        self.positions(Position::FIRST..=Position::LAST)?.next_back().transpose()
    }

    pub fn entry_count(&self) -> Result<u64> {
        Ok(self.tables.entries.len()?)
    }

    /// The entry that was copied last.
    pub fn newest(&self) -> Result<Option<EntryId>> {
        Ok(self.tables.recency.last()?.map(|row| row.0.value().1))
    }

    /// The highest id that has been given out.
    pub fn last_id(&self) -> Result<EntryId> {
        Ok(self.tables.counters()?.last_id)
    }

    pub fn pinned_count(&self) -> Result<u64> {
        Ok(self.tables.pinned.len()?)
    }

    pub fn hidden_count(&self) -> Result<u64> {
        Ok(self.tables.hidden.len()?)
    }

    pub(crate) fn hidden_ids(&self) -> Result<HashSet<EntryId>> {
        self.tables.hidden.range(..)?.map(|row| Ok(row?.0.value())).collect()
    }

    pub fn is_hidden(&self, id: EntryId) -> Result<bool> {
        Ok(self.tables.hidden.get(id)?.is_some())
    }

    pub fn pinned(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for row in self.tables.pinned.range(..)? {
            entries.extend(self.entry(row?.0.value())?);
        }
        Ok(entries)
    }

    /// The newest image that text recognition has not seen.
    pub fn next_unrecognised(&self) -> Result<Option<Entry>> {
        match self.tables.unrecognised.last()? {
            Some((id, _)) => self.entry(id.value()),
            None => Ok(None),
        }
    }

    pub fn unrecognised_count(&self) -> Result<u64> {
        Ok(self.tables.unrecognised.len()?)
    }

    /// The images on which text recognition has failed, newest first.
    pub fn failed_recognitions(&self) -> Result<Vec<EntryId>> {
        self.tables.unreadable.range(..)?.rev().map(|row| Ok(row?.0.value())).collect()
    }

    /// The entry that the daemon itself had on the clipboard when it last wrote.
    pub fn served(&self) -> Result<Option<EntryId>> {
        Ok(self.tables.counters()?.served)
    }

    /// Another name for [`Self::served`].
    pub fn held(&self) -> Result<Option<EntryId>> {
        self.served()
    }

    /// The id by which other devices know `device`.
    pub fn device_id(&self, device: Device) -> Result<Option<[u8; 16]>> {
        Ok(self.tables.devices.get(device.0)?.map(|row| row.value()))
    }

    pub(crate) fn event(&self, number: u64) -> Result<Event> {
        let row = self.tables.events.get(number)?.ok_or(Error::Damaged("an event is missing"))?;
        Event::decode_row(number, row.value())
    }

    /// An entry's events and their numbers, oldest first.
    pub(crate) fn events_of(&self, entry: &Entry) -> Result<Vec<(u64, Event)>> {
        let mut events = Vec::new();
        let mut next = Some(entry.last_event);
        while let Some(number) = next {
            let event = self.event(number)?;
            next = event.previous.filter(|&previous| previous < number);
            events.push((number, event));
        }
        events.reverse();
        Ok(events)
    }

    fn events_from(&self, number: u64) -> Result<impl DoubleEndedIterator<Item = Result<Event>>> {
        Ok(self.tables.events.range(number..)?.map(|row| {
            let (number, bytes) = row?;
            Event::decode_row(number.value(), bytes.value())
        }))
    }

    /// The events logged after `time`, oldest first.
    pub fn events_after(&self, time: Micros) -> Result<impl DoubleEndedIterator<Item = Result<Event>>> {
        let mut low = 0;
        let mut high = self.tables.counters()?.last_event + 1;
        while low < high {
            let middle = low.midpoint(high);
            match self.events_from(middle)?.next().transpose()? {
                Some(event) if event.at <= time => low = middle + 1,
                _ => high = middle,
            }
        }
        self.events_from(low)
    }

    /// The events that are notes, oldest first.
    pub fn notes(&self) -> Result<impl DoubleEndedIterator<Item = Result<Event>>> {
        Ok(self.tables.notes.range(..)?.map(|row| self.event(row?.0.value())))
    }
}
