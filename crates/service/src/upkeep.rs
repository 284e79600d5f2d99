//! The thread that indexes, expires and tidies. With nothing to do it sleeps without a timer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cliplog_store::{Lens, now};

use crate::Result;
use crate::allocator::release_memory;
use crate::engine::Engine;

/// Searches scan what is not indexed yet, so indexing can wait for a lull.
const LULL: Duration = Duration::from_millis(500);
const LONGEST_LAG: Duration = Duration::from_secs(5);
const RETRY_DELAY: Duration = Duration::from_secs(30);
/// Timers stand still while a machine sleeps, so a far-off expiry is looked at again.
const LONGEST_SLEEP: Duration = Duration::from_secs(600);
/// With this many entries waiting, a second thread helps.
const BACKLOG: u64 = 10_000;

pub(crate) fn run(engine: &Engine) {
    engine.settings().credentials.warm_up();
    yield_priority();
    if let Err(error) = engine.store.inspect_index() {
        tracing::warn!("the index cannot be checked: {error}");
    }
    while !engine.is_stopping() {
        let seen = engine.chores.count();
        let sleep = tidy(engine).unwrap_or_else(|error| {
            tracing::warn!("the history cannot be read: {error}");
            Some(RETRY_DELAY)
        });
        if engine.chores.wait(seen, sleep) {
            await_lull(engine);
        }
    }
}

/// Returns how long nothing will fall due.
fn tidy(engine: &Engine) -> Result<Option<Duration>> {
    engine.flush_reads();
    engine.enforce_retention();
    // A full disk fails the index, and must not put off an expiry.
    let failure =
        index(engine, true).inspect_err(|error| tracing::warn!("the index is behind: {error}")).err();
    release_memory();
    let due = engine.store.snapshot()?.next_expiry(&engine.settings().config.retention())?;
    let sleep = due
        .map(|at| Duration::from_micros(at.saturating_sub(now()).max(0) as u64).clamp(LULL, LONGEST_SLEEP));
    Ok(sleep.into_iter().chain(failure.map(|_| RETRY_DELAY)).min())
}

fn await_lull(engine: &Engine) {
    let start = Instant::now();
    while start.elapsed() < LONGEST_LAG && engine.chores.wait(engine.chores.count(), Some(LULL)) {
        // Whole segments need no lull: an import fills them as it goes.
        if index(engine, false).is_err() {
            break;
        }
        std::thread::sleep(LULL / 5);
    }
}

fn index(engine: &Engine, settle: bool) -> Result<()> {
    let seen = engine.recorder.taken();
    while !engine.is_stopping() {
        if engine.store.snapshot()?.unindexed_count(engine.guest_view().edition())? > BACKLOG {
            index_backlog(engine)?;
        // Copies that keep coming are left for the next round, so that each does not cost a segment.
        } else if !engine.store.index_step(&engine.guest_view(), settle)? || engine.recorder.taken() != seen {
            break;
        }
    }
    Ok(())
}

/// After an import or a loss of the index, two threads share the work.
fn index_backlog(engine: &Engine) -> Result<()> {
    let (seen, is_done) = (engine.recorder.taken(), AtomicBool::new(false));
    let step = || -> Result<bool> {
        engine.flush_reads();
        let settle = engine.recorder.taken() == seen;
        Ok(!engine.is_stopping() && engine.store.index_step(&engine.guest_view(), settle)?)
    };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                // An import may bring more while the other thread is busy.
                if !step().unwrap_or(false) {
                    std::thread::sleep(LULL / 10);
                }
            }
        });
        let outcome = std::iter::repeat_with(step).find(|built| !matches!(built, Ok(true)));
        is_done.store(true, Ordering::Relaxed);
        outcome.transpose().map(drop)
    })
}

/// Only Linux gives a thread a priority of its own. Processes that it starts inherit it.
pub(crate) fn yield_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(10) {
        tracing::debug!("the priority stays as it is: {error}");
    }
}
