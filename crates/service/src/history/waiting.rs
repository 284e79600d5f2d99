//! Calls that wait for the history to change.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use cliplog_protocol::{Error, Reason, Result};
use cliplog_store::Actor;

use super::state::History;

/// Guests are turned away once this many calls wait.
const WAITING_LIMIT: usize = 64;
const CANCEL_CHECK: Duration = Duration::from_millis(250);

impl History {
    /// A mark of now, after which every later change comes.
    pub fn mark(&self) -> String {
        self.store.mark().to_string()
    }

    /// Tries `attempt` after each change, until it gives enough or the time is up.
    pub fn wait_for<T>(
        &self,
        actor: Actor,
        timeout: Duration,
        is_cancelled: &dyn Fn() -> bool,
        attempt: impl Fn() -> Result<T>,
        is_enough: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let deadline = Instant::now() + timeout;
        let goes_on = || Instant::now() < deadline && !is_cancelled() && !self.is_closing();
        let next_check = || deadline.saturating_duration_since(Instant::now()).min(CANCEL_CHECK);
        loop {
            let seen = self.signals.changed.count();
            let result = attempt()?;
            if is_enough(&result) || !goes_on() {
                return Ok(result);
            }
            let others = self.waiting_calls.fetch_add(1, Ordering::Relaxed);
            let has_room = others < WAITING_LIMIT || actor == Actor::Owner;
            while has_room && goes_on() {
                let has_changed = self.signals.changed.wait(seen, Some(next_check()));
                if has_changed {
                    break;
                }
            }
            self.waiting_calls.fetch_sub(1, Ordering::Relaxed);
            if !has_room {
                let message = format!("{WAITING_LIMIT} calls are waiting already, which is the limit.");
                return Err(Error::new(Reason::Busy, message, "Ask without waiting, or try again later."));
            }
        }
    }
}
