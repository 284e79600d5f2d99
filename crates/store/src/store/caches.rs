//! Giving back the memory that reading has taken.

use std::sync::atomic::Ordering;

use super::{Store, open_database};
use crate::error::{Result, without_panic};

/// Emptying redb's cache takes a few writes, which less than this is not worth.
const WORTH_EMPTYING: usize = 768 << 10;

impl Store {
    /// Whether a segment was read since the last call.
    pub fn take_index_use(&self) -> bool {
        self.index.was_used.swap(false, Ordering::Relaxed)
    }

    /// The next search unseals again what it needs.
    pub fn drop_caches(&self) -> Result<()> {
        self.index.close_all();
        if self.traffic.load(Ordering::Relaxed) < WORTH_EMPTYING {
            return Ok(());
        }
        without_panic(|| self.reopen_if_unused())
    }

    /// redb empties its cache only by closing.
    fn reopen_if_unused(&self) -> Result<()> {
        let Some(_writer) = self.writer.try_lock() else { return Ok(()) };
        let suspension = self.shared.suspend();
        let mut database = self.database.write();
        if suspension.has_readers() {
            return Ok(());
        }
        *database = None;
        *database = Some(open_database(&self.file, &self.traffic)?);
        self.traffic.store(0, Ordering::Relaxed);
        Ok(())
    }
}
