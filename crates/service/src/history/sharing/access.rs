//! The ways in for sync: a snapshot, a transaction, and a place for its keys.

use cliplog_protocol::Result;
use cliplog_store::{Shelf, Tracking};
use cliplog_sync::merge::{Source, Target};

use super::reading::{Reading, SyncContext};
use super::storing::{MergeEffects, Merging};
use crate::history::state::History;

const STATE: &str = "sync";

impl History {
    pub fn read_for_sync(&self, work: &mut dyn FnMut(&dyn Source) -> Result<()>) -> Result<()> {
        work(&Reading { context: &SyncContext::of(self), reader: &*self.store.snapshot()? })
    }

    pub fn merge_for_sync(
        &self,
        work: &mut dyn FnMut(&mut dyn Target) -> Result<()>,
    ) -> Result<MergeEffects> {
        let (mut effects, has_events) = self.store.write(|batch| {
            batch.begin_merging();
            let last_time = batch.last_time();
            let mut merging =
                Merging { context: SyncContext::of(self), batch, effects: MergeEffects::default() };
            work(&mut merging)?;
            Result::Ok((merging.effects, batch.last_time() != last_time))
        })?;
        self.erased.lock().append(&mut effects.erased);
        if has_events {
            self.signal_change();
        } else {
            self.activity.note();
        }
        Ok(effects)
    }

    pub fn sync_state(&self) -> Result<Option<Vec<u8>>> {
        Ok(self.store.snapshot()?.definition(Shelf::Settings, STATE)?.map(Vec::from))
    }

    pub fn save_sync_state(&self, state: &[u8]) -> Result<()> {
        Ok(self.store.write(|batch| batch.define(Shelf::Settings, STATE, state))?)
    }

    pub fn is_tracking(&self) -> Result<bool> {
        Ok(self.store.snapshot()?.tracking()? == Tracking::Everything)
    }

    pub fn set_tracking(&self, is_on: bool) -> Result<()> {
        self.store.write(|batch| {
            batch.set_tracking(if is_on { Tracking::Everything } else { Tracking::Erasures });
            Ok(())
        })
    }
}
