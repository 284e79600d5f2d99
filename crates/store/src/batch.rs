//! Writing the history. Each method logs an event and projects it in the same transaction.

use std::collections::HashMap;
use std::ops::Deref;

use cliplog_formats::{Content, Encoding, Kind};
use redb::{ReadableTable, ReadableTableMetadata};
use zstd::bulk::Compressor;

use crate::keys::{Role, random};
use crate::projection::{Row, entry_rows, event_rows};
use crate::slots::Slot;
use crate::tables::{Counters, Writing};
use crate::{
    BlobId, Change, Entry, EntryId, Error, Event, Micros, Origin, Part, Position, Reader, Result, Shelf,
    blobs,
};

/// Past this many notes, the oldest tenth go.
const NOTE_LIMIT: u64 = 20_000;
const COMPRESSION_LEVEL: i32 = 1;

/// Changes that become durable together, or not at all.
pub struct Batch<'t> {
    pub(crate) reader: Reader<'t, Writing<'t>>,
    pub(crate) counters: Counters,
    /// Slots written here, which must be durable before the commit.
    pub(crate) filled: Vec<Slot>,
    /// Places where the index no longer tells the truth.
    pub(crate) touched: Vec<Position>,
    released: Vec<Slot>,
    apps: HashMap<String, BlobId>,
    compressor: Option<Compressor<'static>>,
}

/// A copy whose bytes are stored, for an entry to take up.
pub struct Parts {
    parts: Vec<Part>,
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

impl<'t> Deref for Batch<'t> {
    type Target = Reader<'t, Writing<'t>>;

    fn deref(&self) -> &Self::Target {
        &self.reader
    }
}

impl<'t> Batch<'t> {
    pub(crate) fn new(reader: Reader<'t, Writing<'t>>) -> Result<Self> {
        Ok(Self {
            counters: reader.tables.counters()?,
            reader,
            filled: Vec::new(),
            touched: Vec::new(),
            released: Vec::new(),
            apps: HashMap::new(),
            compressor: None,
        })
    }

    pub fn put(&mut self, content: &Content) -> Result<Parts> {
        let parts = content.iter().map(|value| self.put_part(value.encoding, &value.bytes));
        Ok(Parts { parts: parts.collect::<Result<_>>()?, kind: content.kind() })
    }

    pub fn add(&mut self, Parts { parts, kind }: Parts, from: Provenance) -> Result<Entry> {
        self.counters.last_id += 1;
        let Provenance { origin, copied_at, first_copied_at, copy_count, .. } = from;
        let (id, app) = (self.counters.last_id, self.put_app(from.app)?);
        let added = Change::Added { id, origin, parts, kind, app, copied_at, first_copied_at, copy_count };
        let entry = self.log_about(None, added)?;
        self.touch(entry.position())?;
        Ok(entry)
    }

    pub fn copy_again(&mut self, id: EntryId, from: Provenance) -> Result<Entry> {
        let before = self.entry(id)?.ok_or(Error::NoSuchEntry)?;
        self.left_behind(&before)?;
        let app = self.put_app(from.app)?;
        let entry =
            self.change(Change::CopiedAgain { id, origin: from.origin, app, copied_at: from.copied_at })?;
        self.touch(entry.position())?;
        Ok(entry)
    }

    pub fn edit(
        &mut self,
        id: EntryId,
        Parts { parts, kind }: Parts,
        replaced_at: Option<Micros>,
    ) -> Result<Entry> {
        let entry = self.change(Change::Edited { id, parts, kind, replaced_at })?;
        self.touch(entry.position())?;
        Ok(entry)
    }

    pub fn recognise(&mut self, id: EntryId, text: &str) -> Result<Entry> {
        let part = self.put_part(Encoding::Utf8, text.as_bytes())?;
        let entry = self.change(Change::Recognised { id, text: part })?;
        if !text.is_empty() {
            self.touch(entry.position())?;
        }
        Ok(entry)
    }

    pub fn pin(&mut self, id: EntryId, pinned: bool) -> Result<Entry> {
        self.change(Change::Pinned { id, pinned })
    }

    pub fn hide(&mut self, id: EntryId, hidden: bool) -> Result<Entry> {
        self.change(Change::Hidden { id, hidden })
    }

    pub fn expire(&mut self, id: EntryId, at: Micros) -> Result<Entry> {
        self.change(Change::Expires { id, at })
    }

    pub fn set_held(&mut self, id: Option<EntryId>) {
        self.counters.held = id;
    }

    /// Removes an entry with its events, its blobs and each index file that has seen it.
    pub fn forget(&mut self, id: EntryId) -> Result<()> {
        let entry = self.entry(id)?.ok_or(Error::NoSuchEntry)?;
        for (number, event) in self.events_of(&entry)? {
            self.reader.tables.events.remove(number)?;
            event.copied_at().map(|at| self.touch(Position { at, id })).transpose()?;
        }
        self.reader.tables.entries.remove(id)?;
        self.counters.weight = self.counters.weight.saturating_sub(entry.disk_weight());
        self.counters.held.take_if(|held| *held == id);
        self.take_rows(entry_rows(&entry))
    }

    /// Sets a name on a shelf. The value that it replaces is erased.
    pub fn define(&mut self, shelf: Shelf, name: &str, body: &[u8]) -> Result<()> {
        self.undefine(shelf, name)?;
        let (name, body) = (self.put_blob(Role::Label, name.as_bytes())?, self.put_blob(Role::Copied, body)?);
        self.log_apart(Change::Defined { shelf, name, body })
    }

    pub fn undefine(&mut self, shelf: Shelf, name: &str) -> Result<bool> {
        let number = self.defining_event(shelf, name)?;
        Ok(number.map(|number| self.remove_event(number)).transpose()?.is_some())
    }

    pub fn note(&mut self, body: &[u8]) -> Result<()> {
        if self.tables.notes.len()? >= NOTE_LIMIT {
            let oldest = self.tables.notes.range(..)?.take(NOTE_LIMIT as usize / 10);
            let oldest = oldest.map(|row| Ok(row?.0.value())).collect::<Result<Vec<_>>>()?;
            oldest.into_iter().try_for_each(|number| self.remove_event(number))?;
        }
        let body = self.put_blob(Role::Label, body)?;
        self.log_apart(Change::Noted { body })
    }

    /// Throws the projections away and makes them again from the log.
    pub fn replay(&mut self) -> Result<()> {
        self.reader.tables.clear_projections()?;
        self.counters.weight = 0;
        let mut next = 0;
        loop {
            let row = self.tables.events.range(next..)?.next().transpose()?;
            let Some((number, event)) = row.map(|row| (row.0.value(), Event::decode(row.1.value()))) else {
                return Ok(());
            };
            let event = event?;
            match event.change.entry() {
                Some(id) => drop(self.project(self.entry(id)?, number, &event)?),
                None => self.add_rows(event_rows(number, &event))?,
            }
            next = number + 1;
        }
    }

    fn change(&mut self, change: Change) -> Result<Entry> {
        let before = change.entry().map(|id| self.entry(id)).transpose()?.flatten();
        self.log_about(Some(before.ok_or(Error::NoSuchEntry)?), change)
    }

    fn log_about(&mut self, before: Option<Entry>, change: Change) -> Result<Entry> {
        let (number, event) = self.append(before.as_ref().map(|entry| entry.last_event), change)?;
        self.project(before, number, &event)
    }

    fn log_apart(&mut self, change: Change) -> Result<()> {
        let (number, event) = self.append(None, change)?;
        self.add_rows(event_rows(number, &event))
    }

    fn append(&mut self, previous: Option<u64>, change: Change) -> Result<(u64, Event)> {
        let event = Event { at: self.store.stamp(), previous, change };
        (self.counters.last_event, self.counters.last_time) = (self.counters.last_event + 1, event.at);
        self.reader.tables.events.insert(self.counters.last_event, &*event.encode()?)?;
        Ok((self.counters.last_event, event))
    }

    fn project(&mut self, before: Option<Entry>, number: u64, event: &Event) -> Result<Entry> {
        let old = before.as_ref().map(entry_rows).unwrap_or_default();
        let old_weight = before.as_ref().map_or(0, Entry::disk_weight);
        let entry = Entry::after(before, number, event)?;
        let new = entry_rows(&entry);
        self.take_rows(old.iter().copied().filter(|row| new.binary_search(row).is_err()))?;
        self.add_rows(new.iter().copied().filter(|row| old.binary_search(row).is_err()))?;
        self.reader.tables.entries.insert(entry.id, &*postcard::to_stdvec(&entry)?)?;
        self.counters.weight = self.counters.weight.saturating_sub(old_weight) + entry.disk_weight();
        Ok(entry)
    }

    fn remove_event(&mut self, number: u64) -> Result<()> {
        let rows = event_rows(number, &self.event(number)?);
        self.reader.tables.events.remove(number)?;
        self.take_rows(rows)
    }

    fn add_rows(&mut self, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        rows.into_iter().try_for_each(|row| self.reader.tables.add(row))
    }

    fn take_rows(&mut self, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        rows.into_iter().try_for_each(|row| {
            if let Row::Holder((slot, _)) = row {
                self.released.push(slot);
            }
            self.reader.tables.take(row)
        })
    }

    fn put_part(&mut self, encoding: Encoding, bytes: &[u8]) -> Result<Part> {
        Ok(Part { encoding, blob: self.put_blob(Role::Copied, bytes)?, size: bytes.len() as u32 })
    }

    fn put_app(&mut self, app: Option<&str>) -> Result<Option<BlobId>> {
        let Some(app) = app else { return Ok(None) };
        if !self.apps.contains_key(app) {
            let blob = self.put_blob(Role::Label, app.as_bytes())?;
            self.apps.insert(app.to_owned(), blob);
        }
        Ok(Some(self.apps[app]))
    }

    fn put_blob(&mut self, role: Role, bytes: &[u8]) -> Result<BlobId> {
        let store = self.store;
        let address = store.keys.address(role, bytes);
        // A slot with no readable blob is damaged, or was left by a crash. Either way it is renewed.
        let mut renewable = None;
        for slot in store.slots.find(&address)? {
            if self.blob(BlobId(slot)).is_ok() {
                return Ok(BlobId(slot));
            }
            renewable = renewable.or(self.tables.doomed.get(slot)?.is_none().then_some(slot));
        }
        let seed = random();
        let slot = match renewable {
            Some(slot) => store.slots.write(slot, &address, &seed).map(|()| slot)?,
            None => store.slots.allocate(&address, &seed)?,
        };
        self.filled.push(slot);
        let compressor = match &mut self.compressor {
            Some(compressor) => compressor,
            none => none.insert(Compressor::new(COMPRESSION_LEVEL)?),
        };
        let sealed = blobs::seal(bytes, &store.keys.cipher(&seed), compressor)?;
        self.reader.tables.blobs.insert(slot, &*sealed)?;
        Ok(BlobId(slot))
    }

    /// Dooms the blobs that nothing holds any more, and saves the counters.
    pub(crate) fn finish(&mut self) -> Result<()> {
        let tables = &mut self.reader.tables;
        self.released.sort_unstable();
        self.released.dedup();
        for &slot in &self.released {
            if tables.holders.range((slot, 0)..=(slot, u64::MAX))?.next().is_none() {
                tables.blobs.remove(slot)?;
                tables.doomed.insert(slot, ())?;
            }
        }
        tables.counters.insert(0, &*postcard::to_stdvec(&self.counters)?)?;
        Ok(())
    }
}
