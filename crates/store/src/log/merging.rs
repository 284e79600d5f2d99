//! The changes that only sync makes.

use super::batch::Batch;
use super::changes::{Parts, Provenance};
use super::counters::Tracking;
use super::entry::Entry;
use super::event::{Change, EntryId, Origin};
use super::unshared::Unshared;
use crate::clock::{Micros, SECOND};
use crate::error::{Error, Result};

/// An entry's copies on all devices.
pub struct Copies<'a> {
    /// Where the last was made, unless that is here.
    pub device: Option<&'a str>,
    pub app: Option<&'a str>,
    pub last_at: Micros,
    pub first_at: Micros,
    pub count: u64,
    /// When the last was made by this device's clock, where that was just now.
    pub fresh_at: Option<Micros>,
}

impl Batch<'_> {
    pub fn set_tracking(&mut self, tracking: Tracking) {
        self.counters.tracking = tracking;
    }

    /// From here on, this batch's changes are not noted for sync.
    pub fn begin_merging(&mut self) {
        self.is_merging = true;
    }

    /// Entries come in the order in which they were added.
    pub fn take_unshared(&mut self) -> Result<Option<Unshared>> {
        self.reader.pop_unshared()
    }

    /// With no value, the row is removed.
    pub fn set_shared_row(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        match value {
            Some(value) => self.reader.tables.shared.insert(key, value)?,
            None => self.reader.tables.shared.remove(key)?,
        };
        Ok(())
    }

    pub fn add_synced(&mut self, value: Parts, copies: Copies) -> Result<Entry> {
        let place = self.place_of(None, &copies)?.max(copies.last_at);
        let device = self.blobs.put_common_label(&mut self.reader, copies.device)?;
        let from = Provenance {
            origin: Origin::Synced { device, place },
            app: copies.app,
            copied_at: Some(copies.last_at),
            first_copied_at: Some(copies.first_at.min(copies.last_at)),
            copy_count: copies.count,
        };
        self.add(value, from)
    }

    /// It never moves an entry down.
    pub fn merge_copies(&mut self, id: EntryId, copies: Copies) -> Result<Entry> {
        let before = self.entry(id)?.ok_or(Error::NoSuchEntry)?;
        let place = self.place_of(Some(id), &copies)?.max(before.position().at);
        if place != before.position().at {
            self.reader.count_as_stale(&before)?;
        }
        let device = self.blobs.put_common_label(&mut self.reader, copies.device)?;
        let app = self.blobs.put_common_label(&mut self.reader, copies.app)?;
        self.change_and_unindex(Change::Merged {
            id,
            device,
            app,
            copied_at: copies.last_at.max(before.copied_at),
            first_copied_at: copies.first_at.min(before.first_copied_at),
            copy_count: copies.count,
            place,
        })
    }

    /// A copy's place is its time. A fresh one goes on top unless a later copy is here, so that a wait sees it.
    fn place_of(&self, id: Option<EntryId>, copies: &Copies) -> Result<Micros> {
        let tick = self.clock.tick();
        // The order is then ahead of every time, and all that comes from elsewhere would sink.
        let was_clock_set_back = tick.order.saturating_sub(tick.wall) > SECOND;
        let Some(made_at) = copies.fresh_at.or(was_clock_set_back.then_some(copies.last_at)) else {
            return Ok(copies.last_at);
        };
        let newest = match self.newest()? {
            Some(newest) if Some(newest) != id => self.entry(newest)?,
            _ => None,
        };
        let has_later_copy =
            newest.is_some_and(|newest| newest.copied_at > made_at && newest.copied_at <= tick.wall);
        Ok(if has_later_copy { copies.last_at } else { tick.order })
    }

    pub fn add_earlier_value(&mut self, id: EntryId, value: Parts, replaced_at: Micros) -> Result<Entry> {
        self.change_and_unindex(Change::Superseded { id, parts: value.parts, replaced_at })
    }
}
