//! Giving memory back once nothing has happened for a while. It then sleeps without a timer.

use std::time::Duration;

use crate::allocator;
use crate::history::History;

const TICK: Duration = Duration::from_millis(500);
/// Longer than a pause between two keys.
const QUIET_TICKS: u32 = 5;

pub(crate) fn run(history: &History) {
    let activity = &history.activity;
    loop {
        let mut quiet_ticks = 0;
        while quiet_ticks < QUIET_TICKS && !history.is_closing() {
            history.sleep(TICK);
            quiet_ticks = if activity.take() { 0 } else { quiet_ticks + 1 };
        }
        let seen = activity.woken.count();
        if history.is_closing() {
            return;
        }
        if !activity.take() {
            allocator::rest(|| history.drop_caches());
            activity.woken.wait(seen, None);
        }
    }
}
