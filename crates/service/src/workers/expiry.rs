//! Erasing entries when they fall due. With none to come it sleeps without a timer.

use std::time::Duration;

use crate::history::History;

/// The recorder enforces the limits itself, so a run of copies need not wake this for each.
const SHORTEST_SLEEP: Duration = Duration::from_millis(250);
/// Timers stand still while a machine sleeps, so a far-off expiry is looked at again.
const LONGEST_SLEEP: Duration = Duration::from_secs(600);
const RETRY_DELAY: Duration = Duration::from_secs(30);

pub(crate) fn run(history: &History) {
    history.keep_reserve();
    loop {
        let seen = history.signals.changed.count();
        if history.is_closing() {
            return;
        }
        history.enforce_retention();
        let due = history.next_expiry().unwrap_or_else(|error| {
            tracing::warn!("the history cannot be read: {error}");
            Some(RETRY_DELAY)
        });
        history.sleep(SHORTEST_SLEEP);
        let sleep = due.map(|due| due.saturating_sub(SHORTEST_SLEEP).min(LONGEST_SLEEP));
        history.signals.changed.wait(seen, sleep);
    }
}
