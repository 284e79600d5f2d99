//! Writing the history. Each method logs an event and projects it in the same transaction.

use std::mem;
use std::ops::Deref;

use cliplog_formats::{Content, Encoding, Kind};
use cliplog_text::vector::Vector;
use redb::{ReadableTable, ReadableTableMetadata};

use super::blobs::BlobWriter;
use super::entry::{Entry, Position};
use super::event::{
    Actor, AppFormat, BlobId, Change, Derivation, EntryId, Event, GlobalId, Origin, Part, Shelf, Stamp,
};
use super::limits::Retention;
use super::projection::{Row, entry_rows, event_rows};
use super::reader::Reader;
use super::tables::{Counters, Tracking, VectorEditions, Writing};
use super::unshared::Unshared;
use crate::clock::{Clock, Micros};
use crate::error::{Error, Result};
use crate::sealing::Role;

/// Past this many notes, the oldest tenth go.
const NOTE_LIMIT: u64 = 20_000;

/// Changes that become durable together, or not at all.
pub struct Batch<'t> {
    pub(crate) reader: Reader<'t, Writing<'t>>,
    pub(crate) blobs: BlobWriter,
    /// Places where the index no longer tells the truth.
    pub(crate) touched: Vec<Position>,
    pub(super) counters: Counters,
    pub(super) clock: &'t Clock,
    actor: Actor,
    /// What it changes has come from another device, and need not be noted for sync.
    pub(super) is_merging: bool,
    /// They share one tombstone.
    forgotten: Vec<GlobalId>,
}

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

impl<'t> Deref for Batch<'t> {
    type Target = Reader<'t, Writing<'t>>;

    fn deref(&self) -> &Self::Target {
        &self.reader
    }
}

impl<'t> Batch<'t> {
    pub(crate) fn new(reader: Reader<'t, Writing<'t>>, clock: &'t Clock) -> Result<Self> {
        Ok(Self {
            counters: reader.tables.counters()?,
            reader,
            blobs: BlobWriter::default(),
            touched: Vec::new(),
            clock,
            actor: Actor::Owner,
            is_merging: false,
            forgotten: Vec::new(),
        })
    }

    /// Says whose the events from here on are. A batch begins as the owner's.
    pub fn act_as(&mut self, actor: Actor) {
        self.actor = actor;
    }

    /// When the newest event entered the log. Each is later than the one before.
    pub fn last_time(&self) -> Micros {
        self.counters.last_time
    }

    pub fn put(&mut self, content: &Content) -> Result<Parts> {
        let parts = content.iter().map(|value| self.put_part(value.encoding, &value.bytes));
        Ok(Parts { parts: parts.collect::<Result<_>>()?, kind: content.kind() })
    }

    pub fn add(&mut self, Parts { parts, kind }: Parts, from: Provenance) -> Result<Entry> {
        let Provenance { origin, app, copied_at, first_copied_at, copy_count } = from;
        self.counters.last_id += 1;
        let id = self.counters.last_id;
        let app = self.blobs.put_app(&mut self.reader, app)?;
        let added = Change::Added { id, origin, parts, kind, app, copied_at, first_copied_at, copy_count };
        let (number, event) = self.append(None, added)?;
        let entry = self.project(None, number, &event)?;
        self.touch(entry.position())?;
        Ok(entry)
    }

    pub fn copy_again(&mut self, id: EntryId, from: Provenance) -> Result<Entry> {
        let before = self.entry(id)?.ok_or(Error::NoSuchEntry)?;
        self.reader.note_moved_on(&before)?;
        let app = self.blobs.put_app(&mut self.reader, from.app)?;
        let again = Change::CopiedAgain { id, origin: from.origin, app, copied_at: from.copied_at };
        self.change_and_touch(again)
    }

    pub fn edit(&mut self, id: EntryId, new: Parts, replaced_at: Option<Micros>) -> Result<Entry> {
        self.reader.drop_vectors(id)?;
        self.change_and_touch(Change::Edited { id, parts: new.parts, kind: new.kind, replaced_at })
    }

    pub fn recognise(&mut self, id: EntryId, text: &str) -> Result<Entry> {
        if text.is_empty() {
            return self.derive(id, Derivation::RecognisedText, Some(&[]));
        }
        let text = self.put_part(Encoding::Utf8, text.as_bytes())?;
        self.reader.drop_vectors(id)?;
        self.change_and_touch(Change::Recognised { id, text })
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

    pub fn arrange(&mut self, id: EntryId, name: Option<&str>, position: Option<u64>) -> Result<Entry> {
        let name = name.map(|name| self.put_label(name.as_bytes())).transpose()?;
        self.change(Change::Arranged { id, name, position })
    }

    pub fn hide(&mut self, id: EntryId, hidden: bool) -> Result<Entry> {
        self.change(Change::Hidden { id, hidden })
    }

    pub fn allow(&mut self, id: EntryId, allowed: bool) -> Result<Entry> {
        self.reader.drop_vectors(id)?;
        self.change_and_touch(Change::Allowed { id, allowed })
    }

    pub fn expire(&mut self, id: EntryId, at: Micros) -> Result<Entry> {
        self.change(Change::Expires { id, at })
    }

    pub fn set_source(&mut self, id: EntryId, address: &str) -> Result<Entry> {
        let address = self.put_label(address.as_bytes())?;
        self.change_and_touch(Change::Sourced { id, address })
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

    /// Notes which entry the daemon itself has on the clipboard, so that a restart can put it back.
    pub fn set_served(&mut self, id: Option<EntryId>) {
        self.counters.served = id;
    }

    /// Another name for [`Self::set_served`].
    pub fn set_held(&mut self, id: Option<EntryId>) {
        self.set_served(id);
    }

    pub fn set_limits_in_force(&mut self, limits: Retention) {
        self.counters.limits = Some(limits);
    }

    /// Erases an entry for good, and leaves a tombstone that can tell other devices so.
    pub fn forget(&mut self, id: EntryId) -> Result<()> {
        let entry = self.evict(id)?;
        self.forgotten.push(entry.global_id);
        self.track(if self.actor == Actor::Guest { Unshared::Deleted(id) } else { Unshared::Forgotten(id) })
    }

    /// As [`Self::forget`], for an entry whose time is up.
    pub fn forget_expired(&mut self, id: EntryId) -> Result<()> {
        self.forget(id)?;
        self.track(Unshared::Expired(id))
    }

    /// Erases an entry from this device: its events, blobs and vectors, and each index file that has seen it.
    pub fn evict(&mut self, id: EntryId) -> Result<Entry> {
        let entry = self.entry(id)?.ok_or(Error::NoSuchEntry)?;
        for (number, event) in self.events_of(&entry)? {
            self.reader.tables.events.remove(number)?;
            if let Some(at) = event.place() {
                self.touch(Position { at, id })?;
            }
        }
        self.reader.tables.entries.remove(id)?;
        self.reader.drop_vectors(id)?;
        self.counters.subtract(&entry);
        self.counters.served.take_if(|served| *served == id);
        self.take_rows(entry_rows(&entry))?;
        self.track(Unshared::Entry(id))?;
        Ok(entry)
    }

    /// Sets a name on a shelf. The value that it replaces is erased.
    pub fn define(&mut self, shelf: Shelf, name: &str, body: &[u8]) -> Result<()> {
        self.undefine(shelf, name)?;
        self.track_shelf(shelf)?;
        let name = self.put_label(name.as_bytes())?;
        let body = self.blobs.put(&mut self.reader, Role::Copied, body)?;
        self.log_apart(Change::Defined { shelf, name, body })
    }

    /// Says whether the name was in use.
    pub fn undefine(&mut self, shelf: Shelf, name: &str) -> Result<bool> {
        let Some(number) = self.defining_event(shelf, name)? else { return Ok(false) };
        self.remove_event(number)?;
        self.track_shelf(shelf)?;
        Ok(true)
    }

    pub fn note(&mut self, body: &[u8]) -> Result<()> {
        if self.tables.notes.len()? >= NOTE_LIMIT {
            let oldest = self.tables.notes.range(..)?.take(NOTE_LIMIT as usize / 10);
            let oldest = oldest.map(|row| Ok(row?.0.value())).collect::<Result<Vec<_>>>()?;
            for number in oldest {
                self.remove_event(number)?;
            }
        }
        let body = self.put_label(body)?;
        self.log_apart(Change::Noted { body })
    }

    pub fn drop_index(&mut self) -> Result<()> {
        self.reader.drop_segments(|_| true)
    }

    pub(super) fn change_and_touch(&mut self, change: Change) -> Result<Entry> {
        let entry = self.change(change)?;
        self.touch(entry.position())?;
        Ok(entry)
    }

    fn change(&mut self, change: Change) -> Result<Entry> {
        let id = change.entry().ok_or(Error::NoSuchEntry)?;
        let before = self.entry(id)?.ok_or(Error::NoSuchEntry)?;
        let (number, event) = self.append(Some(before.last_event), change)?;
        self.project(Some(before), number, &event)
    }

    fn track(&mut self, change: Unshared) -> Result<()> {
        let is_tracked = match self.counters.tracking {
            Tracking::Nothing => false,
            Tracking::Erasures => !matches!(change, Unshared::Entry(_) | Unshared::Variables),
            Tracking::Everything => true,
        };
        if is_tracked && !self.is_merging { self.reader.note_unshared(change) } else { Ok(()) }
    }

    fn track_shelf(&mut self, shelf: Shelf) -> Result<()> {
        if shelf == Shelf::Variables { self.track(Unshared::Variables) } else { Ok(()) }
    }

    /// Logs an event that is about no entry.
    fn log_apart(&mut self, change: Change) -> Result<()> {
        let (number, event) = self.append(None, change)?;
        self.add_rows(event_rows(number, &event))
    }

    fn append(&mut self, previous: Option<u64>, change: Change) -> Result<(u64, Event)> {
        if let Some(id) = change.entry() {
            self.track(Unshared::Entry(id))?;
        }
        let tick = self.clock.tick();
        let number = self.counters.last_event + 1;
        let stamp =
            Stamp { device: self.counters.device, sequence: number, clock: tick.order, wall: tick.wall };
        let event = Event { at: tick.order, stamp, actor: self.actor, previous, change };
        self.reader.tables.events.insert(number, &*event.encode()?)?;
        self.counters.last_event = number;
        self.counters.last_time = event.at;
        Ok((number, event))
    }

    pub(super) fn project(&mut self, before: Option<Entry>, number: u64, event: &Event) -> Result<Entry> {
        let old = before.as_ref().map(entry_rows).unwrap_or_default();
        if let Some(before) = &before {
            self.counters.subtract(before);
        }
        let entry = Entry::after(before, number, event)?;
        let new = entry_rows(&entry);
        self.take_rows(old.iter().copied().filter(|row| new.binary_search(row).is_err()))?;
        self.add_rows(new.iter().copied().filter(|row| old.binary_search(row).is_err()))?;
        self.reader.tables.entries.insert(entry.id, &*postcard::to_stdvec(&entry)?)?;
        self.counters.add(&entry);
        Ok(entry)
    }

    fn remove_event(&mut self, number: u64) -> Result<()> {
        let rows = event_rows(number, &self.event(number)?);
        self.reader.tables.events.remove(number)?;
        self.take_rows(rows)
    }

    pub(super) fn add_rows(&mut self, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        rows.into_iter().try_for_each(|row| self.reader.tables.add(row))
    }

    fn take_rows(&mut self, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        for row in rows {
            if let Row::Holder((slot, _)) = row {
                self.blobs.released.push(slot);
            }
            self.reader.tables.take(row)?;
        }
        Ok(())
    }

    /// What is at `position` has changed, so no index file may speak for it.
    fn touch(&mut self, position: Position) -> Result<()> {
        self.touched.push(position);
        self.reader.drop_segment_at(position)
    }

    fn put_part(&mut self, encoding: Encoding, bytes: &[u8]) -> Result<Part> {
        let blob = self.blobs.put(&mut self.reader, Role::Copied, bytes)?;
        Ok(Part { encoding, blob, size: bytes.len() as u32 })
    }

    /// A label is never found by a search for an entry's bytes.
    fn put_label(&mut self, bytes: &[u8]) -> Result<BlobId> {
        self.blobs.put(&mut self.reader, Role::Label, bytes)
    }

    /// Writes what was put off until the end.
    pub(crate) fn finish(&mut self) -> Result<()> {
        if !self.forgotten.is_empty() {
            let entries = mem::take(&mut self.forgotten);
            self.log_apart(Change::Forgotten { entries })?;
        }
        self.blobs.doom_unused(&mut self.reader)?;
        self.counters.moment = Some(self.clock.moment());
        self.counters.save(&mut self.reader.tables.counters)
    }
}
