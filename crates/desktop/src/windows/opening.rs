//! Having the clipboard open, which keeps every other program from copying and pasting.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use cliplog_formats::RawValue;
use parking_lot::{Mutex, MutexGuard};

use super::Calls;
use crate::counted::{Count, POLL_INTERVAL};
use crate::{Error, Result};

/// The longest that it is kept open for an owner to render a value, while the user may want it.
pub(super) const HOLD_LIMIT: Duration = Duration::from_millis(300);
const HELD_ELSEWHERE: &str = "another program holds the clipboard open, or the desktop is locked";

/// Opens the clipboard for one of our threads at a time, and keeps the count steady meanwhile.
pub(super) struct Opener<C> {
    pub calls: Arc<C>,
    /// Our threads take turns. It holds the time until which the clipboard is left to other programs.
    turn: Mutex<Instant>,
    counts: Mutex<Counts>,
}

/// Rendering a value may raise the sequence number, though the copy stays the same.
#[derive(Default)]
struct Counts {
    /// The count at the opening, while it lasts.
    held: Option<Count>,
    /// A sequence number that rendering has led to, and the count that it stands for.
    alias: (u64, Count),
}

impl Counts {
    fn of(&self, number: u64) -> Count {
        let (raised, original) = self.alias;
        self.held.unwrap_or(if number == raised { original } else { number })
    }
}

/// Closes the clipboard as it is dropped.
pub(super) struct Opening<'o, C: Calls> {
    opener: &'o Opener<C>,
    turn: MutexGuard<'o, Instant>,
    since: Instant,
    pub count: Count,
    is_replaced: bool,
}

impl<C: Calls> Opener<C> {
    pub fn new(calls: C) -> Self {
        Self { calls: Arc::new(calls), turn: Mutex::new(Instant::now()), counts: Mutex::default() }
    }

    pub fn count(&self) -> Count {
        let counts = self.counts.lock();
        counts.of(self.calls.count())
    }

    pub fn open(&self, deadline: Instant) -> Result<Opening<'_, C>> {
        while let Some(turn) = self.turn.try_lock_until(deadline) {
            thread::sleep(turn.saturating_duration_since(Instant::now()));
            if self.calls.open() {
                let count = self.count();
                self.counts.lock().held = Some(count);
                return Ok(Opening { opener: self, turn, since: Instant::now(), count, is_replaced: false });
            }
            drop(turn);
            if Instant::now() >= deadline {
                break;
            }
            thread::sleep(POLL_INTERVAL);
        }
        Err(Error::Unavailable(HELD_ELSEWHERE.into()))
    }
}

impl<C: Calls> Opening<'_, C> {
    pub fn calls(&self) -> &Arc<C> {
        &self.opener.calls
    }

    pub fn replace(mut self, values: Vec<RawValue>) -> Result<()> {
        self.is_replaced = true;
        self.calls().replace(values)
    }
}

impl<C: Calls> Drop for Opening<'_, C> {
    fn drop(&mut self) {
        let calls = &self.opener.calls;
        let mut counts = self.opener.counts.lock();
        counts.held = None;
        if !self.is_replaced {
            counts.alias = (calls.count(), self.count);
        }
        drop(counts);
        calls.close();
        // One slow value after another would otherwise leave no gap for the user's paste.
        *self.turn = Instant::now() + self.since.elapsed().min(HOLD_LIMIT);
    }
}
