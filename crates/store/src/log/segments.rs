//! The list of the index's files. It is kept with the log, so that one transaction changes an entry
//! and drops the file that has seen it.

use std::ops::RangeInclusive;

use redb::ReadableTable;
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::position::Position;
use super::reader::Reader;
use super::tables::{Mode, Writing};
use crate::error::Result;
use crate::sealing::Slot;

/// Lists one index file: its key, and the stretch that it covers.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SegmentRecord {
    pub name: u64,
    pub slot: Slot,
    pub edition: u64,
    pub oldest: Position,
    pub newest: Position,
    pub weight: u64,
    /// The weight of entries that were copied again, and so have left its stretch.
    pub stale_weight: u64,
}

impl SegmentRecord {
    pub fn range(&self) -> RangeInclusive<Position> {
        self.oldest..=self.newest
    }
}

/// A run of the order of copying, which one segment covers, or none.
pub(crate) struct Stretch {
    pub range: RangeInclusive<Position>,
    pub segment: Option<SegmentRecord>,
}

impl<M: Mode> Reader<'_, M> {
    /// Newest first.
    pub(crate) fn segment_list(&self) -> Result<Vec<SegmentRecord>> {
        let rows = self.tables.segments.range(..)?.rev();
        rows.map(|row| Ok(postcard::from_bytes(row?.1.value())?)).collect()
    }

    /// The whole order of copying, newest first, cut where the usable segments begin and end.
    pub(crate) fn stretches(&self, is_usable: impl Fn(&SegmentRecord) -> bool) -> Result<Vec<Stretch>> {
        let mut stretches = Vec::new();
        let mut newest = Position::LAST;
        for record in self.segment_list()?.into_iter().filter(is_usable) {
            stretches.push(Stretch { range: record.newest.after()..=newest, segment: None });
            stretches.push(Stretch { range: record.range(), segment: Some(record) });
            newest = record.oldest.before();
        }
        stretches.push(Stretch { range: Position::FIRST..=newest, segment: None });
        stretches.retain(|stretch| !stretch.range.is_empty());
        Ok(stretches)
    }

    fn segment_at(&self, position: Position) -> Result<Option<SegmentRecord>> {
        let Some(row) = self.tables.segments.range(position.key()..)?.next() else { return Ok(None) };
        let record: SegmentRecord = postcard::from_bytes(row?.1.value())?;
        Ok(Some(record).filter(|record| record.oldest <= position))
    }
}

impl Reader<'_, Writing<'_>> {
    /// An entry that is copied again leaves a stale document. A segment that is mostly such is dropped.
    pub(super) fn count_as_stale(&mut self, entry: &Entry) -> Result<()> {
        let Some(mut record) = self.segment_at(entry.position())? else { return Ok(()) };
        record.stale_weight += entry.index_weight();
        let is_mostly_stale = record.stale_weight > record.weight / 2;
        if is_mostly_stale { self.drop_segment(&record) } else { self.list_segment(&record) }
    }

    pub(crate) fn list_segment(&mut self, record: &SegmentRecord) -> Result<()> {
        self.tables.segments.insert(record.newest.key(), &*postcard::to_stdvec(record)?)?;
        Ok(())
    }

    pub(super) fn drop_segment_at(&mut self, position: Position) -> Result<()> {
        match self.segment_at(position)? {
            Some(record) => self.drop_segment(&record),
            None => Ok(()),
        }
    }

    pub(crate) fn drop_segments(&mut self, is_dropped: impl Fn(&SegmentRecord) -> bool) -> Result<()> {
        for record in self.segment_list()?.into_iter().filter(is_dropped) {
            self.drop_segment(&record)?;
        }
        Ok(())
    }

    fn drop_segment(&mut self, record: &SegmentRecord) -> Result<()> {
        self.tables.segments.remove(record.newest.key())?;
        self.tables.doomed.insert(record.slot, ())?;
        Ok(())
    }
}
