//! Reading the log and its projections.

use std::collections::HashSet;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::Arc;

use bytes::Bytes;
use cliplog_formats::{Content, Encoding, Format, RawValue, Representation};
use redb::{ReadableTable, ReadableTableMetadata};

use super::entry::{Entry, Position};
use super::event::{AppFormat, BlobId, Change, Device, EntryId, Event, Part, Shelf};
use super::tables::{EVENT_HOLDER, Mode, Tables, chunk_key};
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

    fn find_blob(&self, role: Role, bytes: &[u8]) -> Result<Option<BlobId>> {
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

    /// It leaps from one part's holders to the next one's, so a part that many share costs little.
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
            let mut from = 0;
            while let Some(holder) = self.next_holder(blob, from)? {
                let Some(row) = self.tables.hidden.range(holder..)?.next() else { break };
                let hidden = row?.0.value();
                if hidden == holder && self.entry(holder)?.is_some_and(|entry| counts(&entry, blob)) {
                    return Ok(true);
                }
                from = hidden.max(holder + 1);
            }
        }
        Ok(false)
    }

    pub fn pinned(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for row in self.tables.pinned.range(..)? {
            entries.extend(self.entry(row?.0.value())?);
        }
        Ok(entries)
    }

    /// The pin that has exactly this name.
    pub fn pin_named(&self, name: &str) -> Result<Option<EntryId>> {
        let Some(label) = self.find_blob(Role::Label, name.as_bytes())? else { return Ok(None) };
        let mut from = 0;
        while let Some(holder) = self.next_holder(label, from)? {
            let Some(row) = self.tables.pinned.range(holder..)?.next() else { break };
            let pin = row?.0.value();
            if pin == holder && self.entry(pin)?.is_some_and(|entry| entry.pin_name == Some(label)) {
                return Ok(Some(pin));
            }
            from = pin.max(holder + 1);
        }
        Ok(None)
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
            if let Change::Defined { name, body, .. } = self.event(number?)?.change {
                named.extend(self.label(name).map(|name| (name, body)));
            }
        }
        named.sort();
        Ok(named)
    }
}
