//! One reader for all who read between two commits, since opening its tables is most of a quick search.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::Result;
use crate::log::{Reader, Reading};

type Shared = Arc<Reader<'static, Reading>>;

/// Counts the snapshots that are alive, since the database cannot be closed under them.
pub(super) type Lease = Arc<()>;

#[derive(Default)]
pub(super) struct SharedReader(Mutex<State>);

#[derive(Default)]
struct State {
    reader: Option<Shared>,
    /// Rises at the start and at the end of each write, so it is odd during one.
    phase: u64,
    /// Each snapshot has a clone.
    lease: Lease,
}

/// Until this is dropped, each reader is a new one.
pub(super) struct Suspension<'s>(&'s Mutex<State>);

impl SharedReader {
    pub fn get_or_open(&self, open: impl FnOnce() -> Result<Shared>) -> Result<(Shared, Lease)> {
        let state = self.0.lock();
        let lease = state.lease.clone();
        if let Some(reader) = &state.reader {
            return Ok((reader.clone(), lease));
        }
        let phase = state.phase;
        drop(state);
        let reader = open()?;
        let mut state = self.0.lock();
        let has_met_no_write = state.phase == phase && phase.is_multiple_of(2);
        if has_met_no_write {
            state.reader = Some(reader.clone());
        }
        Ok((reader, lease))
    }

    /// Only for whoever has the writer locked.
    pub fn suspend(&self) -> Suspension<'_> {
        let mut state = self.0.lock();
        state.phase += 1;
        state.reader = None;
        Suspension(&self.0)
    }
}

impl Suspension<'_> {
    pub fn has_readers(&self) -> bool {
        Arc::strong_count(&self.0.lock().lease) > 1
    }
}

impl Drop for Suspension<'_> {
    fn drop(&mut self) {
        self.0.lock().phase += 1;
    }
}
