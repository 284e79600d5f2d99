//! Letting other cores look through the older segments, while a slow search takes the newer ones.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::thread::{self, Scope};

/// More would mostly look through segments that the search never reaches.
const MOST_SCOUTS: usize = 3;

static SCOUTS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(0, |cores| (cores.get() - 1).min(MOST_SCOUTS)));

/// Works out `look` for each number under a count. Answers are taken in order, and made by whoever is free.
pub(super) struct Scouting<T, F> {
    look: F,
    answers: Vec<OnceLock<T>>,
    /// The first number that nobody has begun.
    next: AtomicUsize,
}

/// The scouts stop when this is dropped.
pub(super) struct Sent<'s>(&'s AtomicUsize);

impl<T: Send + Sync, F: Fn(usize) -> T + Sync> Scouting<T, F> {
    pub fn new(count: usize, look: F) -> Self {
        Self { look, answers: (0..count).map(|_| OnceLock::new()).collect(), next: AtomicUsize::new(0) }
    }

    pub fn send<'s>(&'s self, scope: &'s Scope<'s, '_>) -> Sent<'s> {
        for _ in 0..(*SCOUTS).min(self.answers.len().saturating_sub(1)) {
            // With no thread to be had, the search does all the work itself.
            drop(thread::Builder::new().name("scout".into()).spawn_scoped(scope, || while self.do_next() {}));
        }
        Sent(&self.next)
    }

    pub fn answer(&self, number: usize) -> &T {
        while self.answers[number].get().is_none() && self.do_next() {}
        self.answers[number].get_or_init(|| (self.look)(number))
    }

    fn do_next(&self) -> bool {
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        self.answers.get(number).map(|answer| answer.get_or_init(|| (self.look)(number))).is_some()
    }
}

impl Drop for Sent<'_> {
    fn drop(&mut self) {
        self.0.store(usize::MAX / 2, Ordering::Relaxed);
    }
}
