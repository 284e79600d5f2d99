//! How the history is doing: counts, checks and repairs.

use cliplog_protocol::Result;
use cliplog_protocol::model::{Skipped, Verification};
use cliplog_store::{Actor, EntryId, Micros, Shelf};

use super::state::History;
use crate::policy::{Counts, Totals, View};

impl History {
    pub fn counts(&self, view: &View) -> Result<Counts> {
        let snapshot = self.store.snapshot()?;
        // The owner sees every variable, so none need be loaded.
        let shown_variables = match view.actor() {
            Actor::Owner => snapshot.definition_count(Shelf::Variables)?,
            Actor::Guest => self.variables(view)?.len(),
        };
        Ok(view.counts(&Totals {
            entries: snapshot.entry_count()?,
            hidden: snapshot.hidden_count()?,
            pinned: snapshot.pinned()?,
            shown_variables,
        }))
    }

    pub fn hidden_count(&self) -> Result<u64> {
        Ok(self.store.snapshot()?.hidden_count()?)
    }

    /// Why the last copy could not be written, until one can.
    pub fn recording_failure(&self) -> Option<String> {
        self.queue.failure.lock().clone()
    }

    pub fn skipped(&self) -> Option<Skipped> {
        self.queue.skipped.lock().clone()
    }

    pub fn withheld(&self) -> Option<Skipped> {
        self.queue.withheld.lock().clone()
    }

    /// The size of the wall clock's latest jump, where it has made one since the last run.
    pub fn clock_jump(&self) -> Option<Micros> {
        self.store.latest_jump()
    }

    /// The entries on which a worker has died, and which it no longer tries.
    pub fn set_aside(&self) -> Result<Vec<EntryId>> {
        let snapshot = self.store.snapshot()?;
        let is_there = |id: &EntryId| snapshot.entry(*id).is_ok_and(|entry| entry.is_some());
        Ok(self.strikes.all_set_aside().into_iter().filter(is_there).collect())
    }

    pub fn config_problem(&self) -> Option<String> {
        self.policies.config_problem()
    }

    pub fn verify(&self) -> Result<Verification> {
        let report = self.store.verify()?;
        // In a damaged store, a key that seems unused may be all that a rescue has to go on.
        if report.is_sound() {
            self.store.sweep()?;
        }
        self.signals.indexing.raise();
        Ok(Verification {
            sound: report.is_sound(),
            entries: report.entries,
            events: report.events,
            blobs: report.blobs,
            damaged_entries: report.damaged_entries.into_iter().collect(),
            damaged_others: report.damaged_others,
            mismatches: report.mismatches,
            damaged_segments: report.damaged_segments,
        })
    }

    /// Makes the projections again from the log. The index then follows in the background.
    pub fn reindex(&self) -> Result<()> {
        self.strikes.clear();
        self.change(Actor::Owner, |batch| {
            batch.replay()?;
            Ok(batch.drop_index()?)
        })
    }
}
