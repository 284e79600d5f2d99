//! Indexing, and logging guests' reads, in a lull. With nothing to do it sleeps without a timer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use cliplog_protocol::{Result, without_panic};

use super::priority::yield_priority;
use crate::allocator::release_memory;
use crate::history::History;

/// Searches scan what is not indexed yet, so indexing can wait for a lull.
const LULL: Duration = Duration::from_millis(500);
const LONGEST_LAG: Duration = Duration::from_secs(5);
const RETRY_DELAY: Duration = Duration::from_secs(30);
/// With this many entries waiting, a second thread helps.
const BACKLOG: u64 = 10_000;

pub(crate) fn run(history: &History) {
    history.policy().warm_up();
    yield_priority();
    if let Err(error) = history.inspect_index() {
        tracing::warn!("the index cannot be checked: {error}");
    }
    loop {
        let seen = history.signals.indexing.count();
        if history.is_closing() {
            return;
        }
        history.flush_reads();
        let mut retry_in = None;
        if let Err(error) = index(history, true) {
            tracing::warn!("the index is behind: {error}");
            retry_in = Some(RETRY_DELAY);
        }
        release_memory();
        let has_work = history.signals.indexing.wait(seen, retry_in);
        if has_work {
            await_lull(history);
        }
    }
}

fn await_lull(history: &History) {
    let start = Instant::now();
    let indexing = &history.signals.indexing;
    loop {
        let seen = indexing.count();
        if history.is_closing() || start.elapsed() >= LONGEST_LAG {
            return;
        }
        let is_still_busy = indexing.wait(seen, Some(LULL));
        if !is_still_busy {
            return;
        }
        // Whole segments need no lull: an import fills them as it goes.
        if index(history, false).is_err() {
            return;
        }
        history.sleep(LULL / 5);
    }
}

fn index(history: &History, allow_partial: bool) -> Result<()> {
    let copies_before = history.copies_so_far();
    while !history.is_closing() {
        history.plan_packing()?;
        // Previews come first: a long text takes far longer to index, and lists are slow until it has one.
        if let Err(error) = history.store_previews() {
            tracing::warn!("a preview was not stored: {error}");
        }
        if history.unindexed_count()? > BACKLOG {
            // Nothing is built while another part has the disk to itself.
            if !index_backlog(history)? {
                history.sleep(LULL / 10);
            }
            continue;
        }
        let has_built = history.index_step(allow_partial)?;
        // Copies that keep coming are left for the next round, so that each does not cost a segment.
        if !has_built || history.copies_so_far() != copies_before {
            break;
        }
    }
    Ok(())
}

/// After an import or a loss of the index, two threads share the work. Says whether there was any.
fn index_backlog(history: &History) -> Result<bool> {
    let copies_before = history.copies_so_far();
    let step = || -> Result<bool> {
        history.flush_reads();
        let is_quiet = history.copies_so_far() == copies_before;
        Ok(!history.is_closing() && history.index_step(is_quiet)?)
    };
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) && !history.is_closing() {
                // An import may bring more while the other thread is busy.
                if !step().unwrap_or(false) {
                    history.sleep(LULL / 10);
                }
            }
        });
        // Not on this thread, which lives on: its arena would keep the memory that a build has freed.
        let building = scope.spawn(|| {
            without_panic(|| {
                let mut has_built = false;
                while step()? {
                    has_built = true;
                }
                Ok(has_built)
            })
        });
        // The other thread must be told to end, whatever happens there.
        let outcome = building.join().unwrap_or(Ok(false));
        is_done.store(true, Ordering::Relaxed);
        outcome
    })
}
