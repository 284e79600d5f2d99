//! One write transaction: it logs each event and projects it, or erases both. `changes.rs` has the events.

use std::mem;
use std::ops::Deref;

use super::blobs::BlobWriter;
use super::counters::{Counters, Tracking};
use super::entry::Entry;
use super::event::{Actor, Change, EntryId, Event, GlobalId, Stamp};
use super::limits::Retention;
use super::position::Position;
use super::projection::{Row, entry_rows, event_rows};
use super::reader::Reader;
use super::tables::Writing;
use super::unshared::Unshared;
use crate::clock::{Clock, Micros};
use crate::error::{Error, Result};

/// Changes that become durable together, or not at all.
pub struct Batch<'t> {
    pub(crate) reader: Reader<'t, Writing<'t>>,
    pub(crate) blobs: BlobWriter,
    /// They invalidate any build of the index that covers them.
    pub(crate) changed_positions: Vec<Position>,
    pub(super) counters: Counters,
    pub(super) clock: &'t Clock,
    actor: Actor,
    /// What it changes has come from another device, and need not be noted for sync.
    pub(super) is_merging: bool,
    /// The entries forgotten in this batch, which share one tombstone.
    forgotten: Vec<GlobalId>,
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
            changed_positions: Vec::new(),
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
                self.unindex(Position { at, id })?;
            }
        }
        self.reader.tables.entries.remove(id)?;
        self.reader.drop_vectors(id)?;
        self.counters.subtract(&entry);
        if self.counters.served == Some(id) {
            self.counters.served = None;
        }
        self.remove_rows(entry_rows(&entry))?;
        self.track(Unshared::Entry(id))?;
        Ok(entry)
    }

    pub fn drop_index(&mut self) -> Result<()> {
        self.reader.drop_segments(|_| true)
    }

    pub(super) fn change_and_unindex(&mut self, change: Change) -> Result<Entry> {
        let entry = self.change(change)?;
        self.unindex(entry.position())?;
        Ok(entry)
    }

    pub(super) fn change(&mut self, change: Change) -> Result<Entry> {
        let id = change.entry().ok_or(Error::NoSuchEntry)?;
        let before = self.entry(id)?.ok_or(Error::NoSuchEntry)?;
        let (number, event) = self.append(Some(before.last_event), change)?;
        self.project(Some(before), number, &event)
    }

    /// Notes a change for sync, where that is wanted.
    pub(super) fn track(&mut self, change: Unshared) -> Result<()> {
        let is_tracked = match self.counters.tracking {
            Tracking::Nothing => false,
            Tracking::Erasures => !matches!(change, Unshared::Entry(_) | Unshared::Variables),
            Tracking::Everything => true,
        };
        if is_tracked && !self.is_merging { self.reader.note_unshared(change) } else { Ok(()) }
    }

    /// Logs an event that is about no entry.
    pub(super) fn log_without_entry(&mut self, change: Change) -> Result<()> {
        let (number, event) = self.append(None, change)?;
        self.add_rows(event_rows(number, &event))
    }

    pub(super) fn append(&mut self, previous: Option<u64>, change: Change) -> Result<(u64, Event)> {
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

    /// Brings an entry, its rows and the counters up to date with one more event.
    pub(super) fn project(&mut self, before: Option<Entry>, number: u64, event: &Event) -> Result<Entry> {
        let old = before.as_ref().map(entry_rows).unwrap_or_default();
        if let Some(before) = &before {
            self.counters.subtract(before);
        }
        let entry = Entry::after(before, number, event)?;
        let new = entry_rows(&entry);
        self.remove_rows(old.iter().copied().filter(|row| new.binary_search(row).is_err()))?;
        self.add_rows(new.iter().copied().filter(|row| old.binary_search(row).is_err()))?;
        self.reader.tables.entries.insert(entry.id, &*postcard::to_stdvec(&entry)?)?;
        self.counters.add(&entry);
        Ok(entry)
    }

    pub(super) fn remove_event(&mut self, number: u64) -> Result<()> {
        let rows = event_rows(number, &self.event(number)?);
        self.reader.tables.events.remove(number)?;
        self.remove_rows(rows)
    }

    pub(super) fn add_rows(&mut self, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        for row in rows {
            self.reader.tables.add(row)?;
        }
        Ok(())
    }

    fn remove_rows(&mut self, rows: impl IntoIterator<Item = Row>) -> Result<()> {
        for row in rows {
            if let Row::Holder((slot, _)) = row {
                self.blobs.released.push(slot);
            }
            self.reader.tables.remove(row)?;
        }
        Ok(())
    }

    /// Drops the segment that covers `position`, since what is there has changed.
    pub(super) fn unindex(&mut self, position: Position) -> Result<()> {
        self.changed_positions.push(position);
        self.reader.drop_segment_at(position)
    }

    /// Writes what was put off until the end.
    pub(crate) fn finish(&mut self) -> Result<()> {
        if !self.forgotten.is_empty() {
            let entries = mem::take(&mut self.forgotten);
            self.log_without_entry(Change::Forgotten { entries })?;
        }
        self.blobs.doom_unused(&mut self.reader)?;
        self.counters.moment = Some(self.clock.moment());
        self.counters.save(&mut self.reader.tables.counters)
    }
}
