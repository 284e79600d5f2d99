//! Waking threads.

use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

/// A counter that threads can wait on. One that reads it before it looks for work misses no wake-up.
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
        wait_while(&self.raised, &mut count, |count| *count == seen, timeout);
        *count != seen
    }
}

/// With no timeout, it waits for as long as `condition` holds.
pub(crate) fn wait_while<T>(
    condvar: &Condvar,
    guard: &mut MutexGuard<'_, T>,
    condition: impl FnMut(&mut T) -> bool,
    timeout: Option<Duration>,
) {
    match timeout {
        Some(timeout) => {
            condvar.wait_while_for(guard, condition, timeout);
        }
        None => condvar.wait_while(guard, condition),
    }
}
