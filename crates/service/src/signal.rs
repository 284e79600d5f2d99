//! Waking threads.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// A count of happenings that threads can wait on without missing one.
#[derive(Default)]
pub(crate) struct Signal {
    count: Mutex<u64>,
    raised: Condvar,
}

impl Signal {
    pub fn count(&self) -> u64 {
        *self.count.lock()
    }

    pub fn raise(&self) {
        *self.count.lock() += 1;
        self.raised.notify_all();
    }

    /// Waits until the count passes `seen`, and says whether it has.
    pub fn wait(&self, seen: u64, timeout: Option<Duration>) -> bool {
        let mut count = self.count.lock();
        let is_unchanged = |count: &mut u64| *count == seen;
        match timeout {
            Some(timeout) => drop(self.raised.wait_while_for(&mut count, is_unchanged, timeout)),
            None => self.raised.wait_while(&mut count, is_unchanged),
        }
        *count != seen
    }
}
