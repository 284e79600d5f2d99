//! The thread that indexes, expires and tidies. With nothing to do it sleeps without a timer.

use std::time::{Duration, Instant};

use cliplog_store::Lens;

use crate::Result;
use crate::engine::Engine;
use crate::time::now;

/// Searches scan what is not indexed yet, so indexing can wait for a lull.
const LULL: Duration = Duration::from_millis(500);
const LONGEST_LAG: Duration = Duration::from_secs(5);
const RETRY_DELAY: Duration = Duration::from_secs(30);
/// Timers stand still while a machine sleeps, so a far-off expiry is looked at again.
const LONGEST_SLEEP: Duration = Duration::from_secs(600);
/// With this many entries waiting, a second thread helps.
const BACKLOG: u64 = 50_000;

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
    let build_whole_segments = || -> Result<()> {
        while !engine.is_stopping() && engine.store.index_step(&engine.guest_view(), false)? {
            engine.flush_reads();
        }
        Ok(())
    };
    let pending = engine.store.snapshot()?.unindexed_count(engine.guest_view().edition())?;
    if pending > BACKLOG {
        std::thread::scope(|scope| {
            scope.spawn(build_whole_segments);
            build_whole_segments()
        })?;
    }
    // Copies that keep coming are left for the next round, so that each does not cost a segment.
    let (seen, mut has_built) = (engine.recorder.taken(), settle);
    while has_built && !engine.is_stopping() {
        has_built = engine.store.index_step(&engine.guest_view(), true)? && engine.recorder.taken() == seen;
    }
    Ok(())
}

/// Only Linux gives a thread a priority of its own. Processes that it starts inherit it.
pub(crate) fn yield_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(10) {
        tracing::debug!("the priority stays as it is: {error}");
    }
}

/// glibc keeps what an index build or a large copy has freed, unless it is asked.
fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code)]
    // SAFETY: it takes no pointer, and may be called from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
