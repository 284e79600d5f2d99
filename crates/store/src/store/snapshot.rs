//! The log at one moment, with the index that goes with it.

use std::ops::{ControlFlow, Deref};
use std::sync::Arc;

use super::shared_reader::Lease;
use crate::error::Result;
use crate::index::{Index, full_edition};
use crate::log::{Reader, Reading};
use crate::search::{self, Hints, Hit, Query};

/// The history as it was at one moment.
pub struct Snapshot<'s> {
    pub(super) reader: Arc<Reader<'s, Reading>>,
    pub(super) _lease: Lease,
    pub(super) index: &'s Index,
}

impl<'s> Deref for Snapshot<'s> {
    type Target = Reader<'s, Reading>;

    fn deref(&self) -> &Self::Target {
        &self.reader
    }
}

impl Snapshot<'_> {
    /// Visits the hits in order, until `visit` breaks.
    pub fn search(&self, query: &Query, visit: impl FnMut(Hit) -> ControlFlow<()>) -> Result<()> {
        self.search_with(query, Hints::default(), visit)
    }

    pub fn search_with(
        &self,
        query: &Query,
        hints: Hints,
        mut visit: impl FnMut(Hit) -> ControlFlow<()>,
    ) -> Result<()> {
        search::search(self, self.index, query, hints, &mut visit)
    }

    /// How many entries wait for the index.
    pub fn unindexed_count(&self, edition: u64) -> Result<u64> {
        let edition = full_edition(edition);
        let damaged = self.index.damaged();
        let stretches =
            self.stretches(|record| record.edition == edition && !damaged.contains(&record.name))?;
        let uncovered = stretches.into_iter().filter(|stretch| stretch.segment.is_none());
        uncovered.map(|stretch| Ok(self.positions(stretch.range)?.count() as u64)).sum()
    }
}
