//! Reading the history.

use std::ops::RangeInclusive;

use bytes::Bytes;
use cliplog_formats::{Content, Format, Representation};
use redb::{ReadableTable, ReadableTableMetadata};

use crate::keys::Role;
use crate::tables::{EVENT_HOLDER, Reading};
use crate::{
    BlobId, Change, Entry, EntryId, Error, Event, Micros, Mode, Part, Position, Reader, Result, Shelf,
};

/// The history as it was at one moment.
pub type Snapshot<'s> = Reader<'s, Reading>;

impl<M: Mode> Reader<'_, M> {
    pub fn entry(&self, id: EntryId) -> Result<Option<Entry>> {
        Ok(self.tables.entries.get(id)?.map(|row| postcard::from_bytes(row.value())).transpose()?)
    }

    pub fn content(&self, parts: &[Part]) -> Result<Content> {
        parts.iter().map(|part| Ok(Representation::new(part.encoding, self.blob(part.blob)?))).collect()
    }

    /// As [`Self::content`], less the image, which lists and searches do not need.
    pub fn textual_content(&self, parts: &[Part]) -> Result<Content> {
        self.content(&Vec::from_iter(
            parts.iter().copied().filter(|part| part.encoding.format() != Format::Image),
        ))
    }

    /// The entries within `range`, oldest first.
    pub fn positions(
        &self,
        range: RangeInclusive<Position>,
    ) -> Result<impl DoubleEndedIterator<Item = Result<Position>>> {
        let rows = self.tables.recency.range(range.start().key()..=range.end().key())?;
        Ok(rows.map(|row| Ok(row?.0.value()).map(|(at, id)| Position { at, id })))
    }

    /// The entries that hold exactly these bytes, now or in an earlier value.
    pub fn holders_of(&self, bytes: &[u8]) -> Result<Vec<Entry>> {
        self.find_blob(Role::Copied, bytes)?.map_or(Ok(Vec::new()), |blob| self.holders(blob))
    }

    fn holders(&self, blob: BlobId) -> Result<Vec<Entry>> {
        let rows = self.tables.holders.range((blob.0, 0)..(blob.0, EVENT_HOLDER))?;
        rows.filter_map(|row| {
            row.map_err(Error::from).and_then(|row| self.entry(row.0.value().1)).transpose()
        })
        .collect()
    }

    /// The entries whose present value is exactly `parts`, oldest first.
    pub fn twins(&self, parts: &[Part]) -> Result<Vec<Entry>> {
        let Some(largest) = parts.iter().max_by_key(|part| part.size) else { return Ok(Vec::new()) };
        let mut twins = self.holders(largest.blob)?;
        twins.retain(|entry| entry.parts == parts);
        twins.sort_by_key(Entry::position);
        Ok(twins)
    }

    pub fn entry_count(&self) -> Result<u64> {
        Ok(self.tables.entries.len()?)
    }

    pub fn hidden_count(&self) -> Result<u64> {
        Ok(self.tables.hidden.len()?)
    }

    /// Whether a hidden entry holds any of these bytes.
    pub fn hides(&self, content: &Content) -> Result<bool> {
        if self.hidden_count()? > 0 {
            for value in content.iter().filter(|value| !value.bytes.is_empty()) {
                if self.holders_of(&value.bytes)?.iter().any(|entry| entry.hidden) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    pub fn pinned(&self) -> Result<Vec<Entry>> {
        let ids = self.tables.pinned.range(..)?;
        ids.filter_map(|row| row.map_err(Error::from).and_then(|row| self.entry(row.0.value())).transpose())
            .collect()
    }

    /// The newest image that text recognition has not seen.
    pub fn next_unrecognised(&self) -> Result<Option<Entry>> {
        self.tables.unrecognised.last()?.map_or(Ok(None), |(id, _)| self.entry(id.value()))
    }

    pub fn held(&self) -> Result<Option<EntryId>> {
        Ok(self.tables.counters()?.held)
    }

    pub(crate) fn event(&self, number: u64) -> Result<Event> {
        Event::decode(self.tables.events.get(number)?.ok_or(Error::Damaged("an event is missing"))?.value())
    }

    /// An entry's events and their numbers, oldest first.
    pub(crate) fn events_of(&self, entry: &Entry) -> Result<Vec<(u64, Event)>> {
        let (mut events, mut next) = (Vec::new(), Some(entry.last_event));
        while let Some(number) = next {
            let event = self.event(number)?;
            next = event.previous.filter(|&previous| previous < number);
            events.push((number, event));
        }
        events.reverse();
        Ok(events)
    }

    /// The events logged after `time`, oldest first.
    pub fn events_after(&self, time: Micros) -> Result<impl DoubleEndedIterator<Item = Result<Event>>> {
        let from = |number: u64| -> Result<_> {
            Ok(self.tables.events.range(number..)?.map(|row| Event::decode(row?.1.value())))
        };
        let (mut low, mut high) = (0, self.tables.counters()?.last_event + 1);
        while low < high {
            let middle = low.midpoint(high);
            match from(middle)?.next().transpose()? {
                Some(event) if event.at <= time => low = middle + 1,
                _ => high = middle,
            }
        }
        from(low)
    }

    /// The events that are notes, oldest first.
    pub fn notes(&self) -> Result<impl DoubleEndedIterator<Item = Result<Event>>> {
        Ok(self.tables.notes.range(..)?.map(|row| self.event(row?.0.value())))
    }

    pub(crate) fn defining_event(&self, shelf: Shelf, name: &str) -> Result<Option<u64>> {
        // Looking up a name loads every address, which an empty shelf is not worth.
        if self.definitions_on(shelf)?.next().is_none() {
            return Ok(None);
        }
        let Some(name) = self.find_blob(Role::Label, name.as_bytes())? else { return Ok(None) };
        Ok(self.tables.definitions.get((shelf as u8, name.0))?.map(|number| number.value()))
    }

    fn definitions_on(&self, shelf: Shelf) -> Result<impl Iterator<Item = Result<u64>>> {
        let rows = self.tables.definitions.range((shelf as u8, 0)..=(shelf as u8, u32::MAX))?;
        Ok(rows.map(|row| Ok(row?.1.value())))
    }

    pub fn definition(&self, shelf: Shelf, name: &str) -> Result<Option<Bytes>> {
        match self.defining_event(shelf, name)?.map(|number| self.event(number)).transpose()? {
            Some(Event { change: Change::Defined { body, .. }, .. }) => self.blob(body).map(Some),
            _ => Ok(None),
        }
    }

    pub fn definition_count(&self, shelf: Shelf) -> Result<usize> {
        Ok(self.definitions_on(shelf)?.count())
    }

    /// The names on a shelf, in order, each with its body's blob.
    pub fn definitions(&self, shelf: Shelf) -> Result<Vec<(String, BlobId)>> {
        let mut named = Vec::new();
        for number in self.definitions_on(shelf)? {
            if let Change::Defined { name, body, .. } = self.event(number?)?.change {
                named.extend(self.label(name).map(|name| (name, body)));
            }
        }
        named.sort();
        Ok(named)
    }
}
