//! Whether the history is in use, so that its caches can go when it is not.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::allocator;
use crate::signal::Signal;

#[derive(Default)]
pub(crate) struct Activity {
    was_used: AtomicBool,
    /// Raised at the first use after each look, and when the history closes.
    pub woken: Signal,
}

impl Activity {
    pub fn note(&self) {
        allocator::note_thread();
        if !self.was_used.swap(true, Ordering::Relaxed) {
            self.woken.raise();
        }
    }

    /// Whether there was any since the last look.
    pub fn take(&self) -> bool {
        self.was_used.swap(false, Ordering::Relaxed)
    }
}
