//! Room that is kept back for erasing, since even that must write before it frees anything.

use std::collections::HashSet;
use std::result::Result as StdResult;

use super::Store;
use crate::error::{Error, Result};
use crate::log::Batch;
use crate::sealing::random;

const FILE: &str = "reserve";
const SIZE: u64 = 2 << 20;
const BLOCK: usize = 4096;

/// What a write may give up to find room. Each takes in the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reclaim {
    Nothing,
    Reserve,
    /// It is built again.
    Index,
}

impl Store {
    /// Fills the reserve, as far as there is room.
    pub fn keep_reserve(&self) -> Result<()> {
        let _writer = self.writer.lock();
        let file = self.disk.open(FILE).or_else(|_| self.disk.create(FILE))?;
        for offset in (file.len()?..SIZE).step_by(BLOCK) {
            file.set_len(offset + BLOCK as u64)?;
            // Zeros would take no room on a file system that compresses.
            if let Err(error) = file.write(offset, &random::<BLOCK>()) {
                file.set_len(offset)?;
                return Err(error.into());
            }
        }
        Ok(())
    }

    /// As [`Self::write`]. No other write can take the room that it makes.
    pub fn write_reclaiming<T, E: From<Error>>(
        &self,
        reclaim: Reclaim,
        work: impl FnOnce(&mut Batch) -> StdResult<T, E>,
    ) -> StdResult<T, E> {
        let mut writer = self.writer.lock();
        if reclaim >= Reclaim::Reserve {
            // An earlier try may have used it up.
            drop(self.disk.remove(FILE));
        }
        if reclaim >= Reclaim::Index {
            for record in self.snapshot()?.segment_list()? {
                self.index.report_damage(&record);
            }
            self.index.remove_all_but(&HashSet::new())?;
        }
        self.write_locked(&mut writer, work)
    }
}
