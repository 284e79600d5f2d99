//! The list of segments, and the stretches between them.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use parking_lot::Mutex;
use redb::ReadableTable;
use serde::{Deserialize, Serialize};

use super::file::SealedFile;
use super::{Builds, Segment};
use crate::slots::Slot;
use crate::{Batch, Entry, Mode, Position, Reader, Result, Snapshot, Store};

const FILE_PREFIX: &str = "index-";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub name: u64,
    pub slot: Slot,
    pub edition: u64,
    pub oldest: Position,
    pub newest: Position,
    pub weight: u64,
    /// The weight of entries that were copied again, and so moved on.
    pub stale_weight: u64,
}

impl Listed {
    pub fn range(&self) -> RangeInclusive<Position> {
        self.oldest..=self.newest
    }
}

pub(super) fn file_name(name: u64) -> String {
    format!("{FILE_PREFIX}{name:016x}")
}

pub(crate) struct Stretch {
    pub range: RangeInclusive<Position>,
    pub segment: Option<Listed>,
}

/// The segments that are open, and those that were found damaged.
#[derive(Default)]
pub(crate) struct Segments {
    open: Mutex<HashMap<u64, Arc<Segment>>>,
    pub(super) damaged: Mutex<HashSet<u64>>,
    /// Held while a build chooses its stretch, so that no two choose the same.
    pub(super) planning: Mutex<()>,
}

impl Store {
    fn sealed_file(&self, listed: &Listed) -> Result<SealedFile> {
        SealedFile::open(
            self.disk.open(&file_name(listed.name))?,
            self.keys.cipher(&self.slots.read(listed.slot)?.1),
        )
    }

    pub(crate) fn segment(&self, listed: &Listed) -> Result<Arc<Segment>> {
        if let Some(segment) = self.segments.open.lock().get(&listed.name) {
            return Ok(segment.clone());
        }
        let segment = Arc::new(Segment::open(self.sealed_file(listed)?)?);
        self.segments.open.lock().insert(listed.name, segment.clone());
        Ok(segment)
    }

    pub(crate) fn report_damage(&self, listed: &Listed) {
        self.segments.damaged.lock().insert(listed.name);
    }
}

impl<M: Mode> Reader<'_, M> {
    /// Newest first.
    pub(crate) fn segment_list(&self) -> Result<Vec<Listed>> {
        self.tables.segments.range(..)?.rev().map(|row| Ok(postcard::from_bytes(row?.1.value())?)).collect()
    }

    /// The whole order of copying, newest first, cut where segments begin and end.
    pub(crate) fn stretches(&self, edition: u64) -> Result<Vec<Stretch>> {
        let (mut stretches, mut newest) = (Vec::new(), Position::LAST);
        for listed in self.segment_list()?.into_iter().filter(|listed| listed.edition == edition) {
            stretches.push(Stretch { range: listed.newest.after()..=newest, segment: None });
            stretches.push(Stretch { range: listed.range(), segment: Some(listed) });
            newest = listed.oldest.before();
        }
        stretches.push(Stretch { range: Position::FIRST..=newest, segment: None });
        stretches.retain(|stretch| !stretch.range.is_empty());
        Ok(stretches)
    }

    /// How many entries wait for the index.
    pub fn unindexed_count(&self, edition: u64) -> Result<u64> {
        let damaged = self.store.segments.damaged.lock().clone();
        let open = self.stretches(edition)?.into_iter();
        let open = open.filter(|stretch| stretch.segment.is_none_or(|listed| damaged.contains(&listed.name)));
        open.map(|stretch| Ok(self.positions(stretch.range)?.count() as u64)).sum()
    }

    fn segment_at(&self, position: Position) -> Result<Option<Listed>> {
        let row = self.tables.segments.range(position.key()..)?.next().transpose()?;
        let listed: Option<Listed> = row.map(|row| postcard::from_bytes(row.1.value())).transpose()?;
        Ok(listed.filter(|listed| listed.oldest <= position))
    }
}

impl Snapshot<'_> {
    /// The caller holds the writer's lock, and this snapshot is the latest.
    pub(crate) fn remove_unlisted_files(&self, builds: &Builds) -> Result<()> {
        let listed = self.segment_list()?.into_iter().map(|listed| listed.name);
        let kept: HashSet<_> = listed.chain(builds.names()).collect();
        self.store.segments.open.lock().retain(|name, _| kept.contains(name));
        for file in self.store.disk.list()? {
            let name = file.strip_prefix(FILE_PREFIX).and_then(|digits| u64::from_str_radix(digits, 16).ok());
            // Its key is gone already, so a file that is still open elsewhere can wait.
            if name.is_some_and(|name| !kept.contains(&name))
                && let Err(error) = self.store.disk.remove(&file)
            {
                tracing::debug!("{file} stays for now: {error}");
            }
        }
        Ok(())
    }

    /// Reads every segment through, and returns how many are damaged.
    pub(crate) fn check_segments(&self) -> Result<u64> {
        let mut damaged = self.segment_list()?;
        damaged.retain(|listed| self.store.sealed_file(listed).and_then(|file| file.check()).is_err());
        let current = self.store.snapshot()?.segment_list()?;
        damaged.retain(|listed| current.iter().any(|current| current.name == listed.name));
        damaged.iter().for_each(|listed| self.store.report_damage(listed));
        Ok(damaged.len() as u64)
    }
}

impl Store {
    /// Whether a search or a check has met a segment that must be built again.
    pub fn has_index_damage(&self) -> bool {
        !self.segments.damaged.lock().is_empty()
    }

    /// Notices index files that are gone or do not open, and removes strays.
    pub fn inspect_index(&self) -> Result<()> {
        let writer = self.writer.lock();
        let snapshot = self.snapshot()?;
        let listed = snapshot.segment_list()?;
        listed
            .iter()
            .filter(|listed| self.sealed_file(listed).is_err())
            .for_each(|gone| self.report_damage(gone));
        snapshot.remove_unlisted_files(&writer.builds)
    }
}

impl Batch<'_> {
    /// What is at `position` has changed, so no segment may speak for it.
    pub(crate) fn touch(&mut self, position: Position) -> Result<()> {
        self.touched.push(position);
        self.segment_at(position)?.map_or(Ok(()), |listed| self.drop_segment(&listed))
    }

    /// An entry moves on. Searches skip its old document, until such documents are most of a segment.
    pub(crate) fn left_behind(&mut self, entry: &Entry) -> Result<()> {
        let Some(mut listed) = self.segment_at(entry.position())? else { return Ok(()) };
        listed.stale_weight += entry.index_weight();
        if listed.stale_weight > listed.weight / 2 {
            self.drop_segment(&listed)
        } else {
            self.list_segment(&listed)
        }
    }

    pub(super) fn list_segment(&mut self, listed: &Listed) -> Result<()> {
        self.reader.tables.segments.insert(listed.newest.key(), &*postcard::to_stdvec(listed)?)?;
        Ok(())
    }

    fn drop_segment(&mut self, listed: &Listed) -> Result<()> {
        self.reader.tables.segments.remove(listed.newest.key())?;
        self.reader.tables.doomed.insert(listed.slot, ())?;
        Ok(())
    }

    pub(super) fn drop_segments(&mut self, is_dropped: impl Fn(&Listed) -> bool) -> Result<()> {
        self.segment_list()?.into_iter().filter(is_dropped).try_for_each(|listed| self.drop_segment(&listed))
    }

    pub fn drop_index(&mut self) -> Result<()> {
        self.drop_segments(|_| true)
    }
}
