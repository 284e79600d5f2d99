//! Having a segment built again once many of its entries have vectors that it lacks.

use super::{Snapshot, Store};
use crate::error::Result;
use crate::log::{Entry, SegmentRecord};

/// A search loads the entry of each vector that its segment lacks. This much takes it a few milliseconds.
pub const LOOSE_LIMIT: u64 = 256 << 10;

/// What it costs a search that this entry's vector is not in its segment.
pub fn loose_weight(entry: &Entry) -> u64 {
    entry.text_size() + (1 << 10)
}

impl Store {
    /// The next index steps replace those segments, and those with another model's vectors.
    pub fn outdate_unpacked_segments(&self) -> Result<()> {
        let snapshot = self.snapshot()?;
        let model = snapshot.vector_editions()?.model;
        for record in snapshot.segment_list()? {
            // A damaged one is replaced anyway.
            if self.needs_packing(&snapshot, &record, model).unwrap_or(false) {
                self.index.outdate(&record);
            }
        }
        Ok(())
    }

    fn needs_packing(&self, snapshot: &Snapshot, record: &SegmentRecord, model: u64) -> Result<bool> {
        let segment = self.index.segment(record)?;
        let packed = segment.vectors()?;
        if packed.as_ref().is_some_and(|packed| packed.model() != model) {
            return Ok(true);
        }
        let mut weight = 0;
        for doc in segment.docs() {
            let is_packed = packed.as_ref().is_some_and(|packed| packed.has(doc.number() as u32));
            let position = doc.position();
            if !is_packed && snapshot.has_vector(position.id)? {
                let entry = snapshot.entry(position.id)?.filter(|entry| entry.position() == position);
                weight += entry.as_ref().map_or(0, loose_weight);
            }
            if weight >= LOOSE_LIMIT {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
