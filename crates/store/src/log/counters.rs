//! The totals and settings that every commit saves in one row.

use redb::{ReadableTable, Table};
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::event::{Device, EntryId};
use super::limits::Retention;
use super::tables::{Mode, Tables};
use crate::clock::{Micros, Moment};
use crate::error::Result;

/// The single row of `counters`. Its key tells the format that it is in.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counters {
    /// These outlive what they counted, so nothing is numbered twice.
    pub last_id: EntryId,
    pub last_event: u64,
    pub last_time: Micros,
    /// The sum of the entries' disk weights.
    pub weight: u64,
    /// The entry that the daemon itself has on the clipboard.
    pub served: Option<EntryId>,
    /// The one that new events are stamped with.
    pub device: Device,
    pub projection_version: u32,
    /// The event at which an unfinished replay goes on.
    pub replay_from: Option<u64>,
    /// The part of `weight` that is guests' entries.
    pub guest_weight: u64,
    /// The wall clock at the last commit.
    pub moment: Option<Moment>,
    pub limits: Option<Retention>,
    pub vectors: VectorEditions,
    pub tracking: Tracking,
}

/// Which changes are noted for sync.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Tracking {
    #[default]
    Nothing,
    /// Sync has been on, and may be again.
    Erasures,
    Everything,
}

/// What the stored vectors were made with, so that a change to either makes them again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct VectorEditions {
    /// Zero where there is no model.
    pub model: u64,
    /// That of the lens under which every row was last checked.
    pub lens: u64,
}

impl Counters {
    pub(super) const KEY: u8 = 2;

    pub(super) fn load(table: &impl ReadableTable<u8, &'static [u8]>) -> Result<Option<Self>> {
        let Some(row) = table.get(Self::KEY)? else { return Ok(None) };
        Self::decode(row.value()).map(Some)
    }

    /// Fields are only ever appended, and one that a row lacks reads as zero.
    fn decode(row: &[u8]) -> Result<Self> {
        Ok(postcard::from_bytes(&[row, &[0; 8]].concat())?)
    }

    pub(super) fn add(&mut self, entry: &Entry) {
        self.weight += entry.disk_weight();
        self.guest_weight += entry.guest_weight();
    }

    pub(super) fn subtract(&mut self, entry: &Entry) {
        self.weight = self.weight.saturating_sub(entry.disk_weight());
        self.guest_weight = self.guest_weight.saturating_sub(entry.guest_weight());
    }

    pub(super) fn clear_weights(&mut self) {
        self.weight = 0;
        self.guest_weight = 0;
    }

    pub(super) fn save(&self, table: &mut Table<u8, &'static [u8]>) -> Result<()> {
        table.insert(Self::KEY, &*postcard::to_stdvec(self)?)?;
        Ok(())
    }
}

/// Whether a row of `counters` says that the projections are not whole.
pub(crate) fn is_mid_replay(row: &[u8]) -> bool {
    Counters::decode(row).is_ok_and(|counters| counters.replay_from.is_some())
}

impl<M: Mode> Tables<M> {
    pub fn counters(&self) -> Result<Counters> {
        Ok(Counters::load(&self.counters)?.unwrap_or_default())
    }
}
