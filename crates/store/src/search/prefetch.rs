//! Letting other cores look through the older segments, while a slow search takes the newer ones.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::thread::{self, Scope};

/// More would mostly look through segments that the search never reaches.
const THREAD_LIMIT: usize = 3;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(0, |cores| (cores.get() - 1).min(THREAD_LIMIT)));

/// Runs `compute` for each number under a count. Answers are taken in order, and made by any free thread.
pub(super) struct Prefetcher<T, F> {
    compute: F,
    answers: Vec<OnceLock<T>>,
    /// The first number that nobody has begun.
    next: AtomicUsize,
}

/// The threads stop when this is dropped.
pub(super) struct StopOnDrop<'s>(&'s AtomicUsize);

impl<T: Send + Sync, F: Fn(usize) -> T + Sync> Prefetcher<T, F> {
    pub fn new(count: usize, compute: F) -> Self {
        Self { compute, answers: (0..count).map(|_| OnceLock::new()).collect(), next: AtomicUsize::new(0) }
    }

    pub fn start<'s>(&'s self, scope: &'s Scope<'s, '_>) -> StopOnDrop<'s> {
        for _ in 0..(*THREADS).min(self.answers.len().saturating_sub(1)) {
            let builder = thread::Builder::new().name("prefetch".into());
            // With no thread to be had, the search does all the work itself.
            drop(builder.spawn_scoped(scope, || while self.do_next() {}));
        }
        StopOnDrop(&self.next)
    }

    pub fn answer(&self, number: usize) -> &T {
        while self.answers[number].get().is_none() && self.do_next() {}
        self.answers[number].get_or_init(|| (self.compute)(number))
    }

    /// Says whether there was a number left.
    fn do_next(&self) -> bool {
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        let Some(answer) = self.answers.get(number) else { return false };
        answer.get_or_init(|| (self.compute)(number));
        true
    }
}

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        // Past every number, with room for each thread to add one more.
        self.0.store(usize::MAX / 2, Ordering::Relaxed);
    }
}
