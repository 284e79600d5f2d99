//! Building the index, one segment at a time, beside the writes.

use std::ops::RangeInclusive;

use super::{Snapshot, Store, Writer};
use crate::error::{Result, without_panic};
use crate::index::{Document, full_edition, plan};
use crate::log::{Entry, Position, SegmentRecord, overlap};
use crate::sealing::{Seed, random};

/// Says how entries read, which the store cannot know.
pub trait Lens {
    /// Changes whenever an entry could read differently. Segments of another edition are not used.
    fn edition(&self) -> u64;

    /// One document, or one for each audience where they see different things.
    fn documents(&self, snapshot: &Snapshot, entry: &Entry) -> Vec<Document>;

    /// Asked before each entry. A build that is cancelled leaves nothing.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// A file that is written and not yet listed.
struct Built {
    record: SegmentRecord,
    seed: Seed,
}

impl Store {
    /// Builds one segment, and says whether there was one to build. Without `allow_partial`, only a
    /// full one is worth it. Several threads may call this at once.
    pub fn index_step(&self, lens: &dyn Lens, allow_partial: bool) -> Result<bool> {
        self.drop_useless_segments(full_edition(lens.edition()))?;
        let name = u64::from_le_bytes(random());
        let built = without_panic(|| self.build(name, lens, allow_partial));
        let mut writer = self.writer.lock();
        let outcome = match built {
            Ok(Some(_)) if writer.builds.is_invalidated(name) => Ok(true),
            Ok(Some(built)) => self.list_built(&mut writer, built).map(|()| true),
            Ok(None) => Ok(false),
            Err(error) => Err(error),
        };
        writer.builds.end(name);
        let may_have_left_a_file = !matches!(outcome, Ok(false)) || lens.is_cancelled();
        if may_have_left_a_file {
            self.remove_unlisted_files(&writer)?;
        }
        outcome
    }

    /// Whether a search or a check has met a segment that must be built again.
    pub fn has_index_damage(&self) -> bool {
        !self.index.damaged().is_empty()
    }

    /// Notices index files that are gone or do not open, and removes strays.
    pub fn inspect_index(&self) -> Result<()> {
        let writer = self.writer.lock();
        for record in self.snapshot()?.segment_list()? {
            if !self.index.opens(&record) {
                self.index.report_damage(&record);
            }
        }
        self.remove_unlisted_files(&writer)
    }

    fn drop_useless_segments(&self, edition: u64) -> Result<()> {
        let damaged = self.index.damaged();
        let is_useless = |record: &SegmentRecord| record.edition != edition || damaged.contains(&record.name);
        if self.snapshot()?.segment_list()?.iter().any(is_useless) {
            self.write(|batch| batch.reader.drop_segments(is_useless))?;
        }
        self.index.clear_damage(&damaged);
        Ok(())
    }

    /// Chooses a stretch and claims it. Every change after the snapshot is then noted against the build.
    fn claim(
        &self,
        name: u64,
        edition: u64,
        allow_partial: bool,
    ) -> Result<Option<(Snapshot<'_>, RangeInclusive<Position>)>> {
        let _planning = self.planning.lock();
        let mut writer = self.writer.lock();
        let claimed = writer.builds.claimed();
        writer.builds.begin(name);
        let snapshot = self.snapshot()?;
        drop(writer);
        let outdated = self.index.outdated();
        let is_current =
            |record: &SegmentRecord| record.edition == edition && !outdated.contains(&record.name);
        let Some(range) = plan(&snapshot, is_current, &claimed, allow_partial)? else { return Ok(None) };
        self.writer.lock().builds.claim(name, range.clone());
        Ok(Some((snapshot, range)))
    }

    fn build(&self, name: u64, lens: &dyn Lens, allow_partial: bool) -> Result<Option<Built>> {
        let edition = full_edition(lens.edition());
        let Some((snapshot, range)) = self.claim(name, edition, allow_partial)? else { return Ok(None) };
        let (mut segment, seed) = self.index.create(name)?;
        let model = snapshot.vector_editions()?.model;
        let mut weight = 0;
        // Newest first, so that a search can stop at its first matches.
        for position in snapshot.positions(range.clone())?.rev() {
            if lens.is_cancelled() {
                return Ok(None);
            }
            let Some(entry) = snapshot.entry(position?.id)? else { continue };
            weight += entry.index_weight();
            for document in lens.documents(&snapshot, &entry) {
                if let Some(vector) = snapshot.vector(&entry, &document.text) {
                    segment.add_vector(model, &vector);
                }
                segment.add(&entry, &document, || lens.is_cancelled())?;
            }
        }
        // Reads that failed with the database would otherwise pass for damaged entries.
        snapshot.positions(range.clone())?.next().transpose()?;
        drop(snapshot);
        if lens.is_cancelled() {
            return Ok(None);
        }
        segment.finish()?;
        let (oldest, newest) = range.into_inner();
        let record = SegmentRecord { name, slot: 0, edition, oldest, newest, weight, stale_weight: 0 };
        Ok(Some(Built { record, seed }))
    }

    fn list_built(&self, writer: &mut Writer, Built { mut record, seed }: Built) -> Result<()> {
        self.write_locked(writer, |batch| {
            batch.reader.drop_segments(|old| overlap(&old.range(), &record.range()))?;
            record.slot = self.vault.slots.allocate(&random(), &seed, |slot| batch.has_blob(slot))?;
            batch.blobs.filled.push(record.slot);
            batch.reader.list_segment(&record)
        })
    }
}
