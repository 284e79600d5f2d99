//! Setting aside the entries on which a worker dies.
//!
//! The work is noted in a file before it begins, since a process that runs out of memory is killed at once.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;
use std::{fs, thread};

use cliplog_protocol::model::EntryId;
use cliplog_protocol::{Folders, without_panic};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// One crash may be a kill or a power loss that had nothing to do with the entry.
const LIMIT: u8 = 2;
/// Work on an entry of this weight could use up the memory, so it is noted first.
const RISKY_WEIGHT: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Task {
    Index,
    Preview,
    Recognition,
    Embedding,
}

type Work = (Task, EntryId);

/// Counts the crashes on each entry, so that one bad entry cannot bring the daemon down at every start.
pub(crate) struct Strikes {
    /// `None` where the history is in memory only.
    file: Option<PathBuf>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    crashes: BTreeMap<Work, u8>,
    under_way: BTreeSet<Work>,
}

/// Work on one entry. Dropping it says that the worker has lived through it, unless that is by a panic.
pub(crate) struct Attempt<'s> {
    strikes: &'s Strikes,
    work: Work,
    has_crashed: bool,
}

impl Strikes {
    /// A file that cannot be read only has the entries tried again.
    pub(super) fn load(file: Option<PathBuf>) -> Self {
        let bytes = file.as_ref().and_then(|file| fs::read(file).ok()).unwrap_or_default();
        let crashes: Vec<(Work, u8)> = serde_json::from_slice(&bytes).unwrap_or_default();
        Self { file, state: Mutex::new(State { crashes: crashes.into_iter().collect(), ..State::default() }) }
    }

    pub fn is_set_aside(&self, task: Task, id: EntryId) -> bool {
        self.state.lock().crashes.get(&(task, id)).is_some_and(|&crashes| crashes >= LIMIT)
    }

    pub(super) fn all_set_aside(&self) -> BTreeSet<EntryId> {
        let state = self.state.lock();
        state.crashes.iter().filter(|&(_, &crashes)| crashes >= LIMIT).map(|(&(_, id), _)| id).collect()
    }

    /// `None` where the entry is set aside.
    pub fn begin(&self, task: Task, id: EntryId) -> Option<Attempt<'_>> {
        if self.is_set_aside(task, id) {
            return None;
        }
        self.change(|state| {
            state.under_way.insert((task, id));
        });
        Some(Attempt { strikes: self, work: (task, id), has_crashed: false })
    }

    /// Does work that only reads. `None` where the entry is set aside, as it is by a panic.
    /// A crash counts until the attempt is dropped, so that the caller can go on with the value.
    pub(super) fn guard<T>(
        &self,
        task: Task,
        id: EntryId,
        weight: u64,
        work: impl FnOnce() -> T,
    ) -> Option<(T, Option<Attempt<'_>>)> {
        if self.is_set_aside(task, id) {
            return None;
        }
        let attempt = if weight >= RISKY_WEIGHT { self.begin(task, id) } else { None };
        if let Ok(value) = without_panic(|| Ok(work())) {
            return Some((value, attempt));
        }
        // Its end clears the entry's count, so it must come first.
        drop(attempt);
        self.set_aside(task, id);
        None
    }

    fn set_aside(&self, task: Task, id: EntryId) {
        self.change(|state| {
            state.crashes.insert((task, id), LIMIT);
        });
    }

    /// Work that a stop cuts short is nobody's fault.
    pub(super) fn clear_work_under_way(&self) {
        self.change(|state| state.under_way.clear());
    }

    pub(super) fn clear(&self) {
        self.change(|state| state.crashes.clear());
    }

    /// The file says what holds if the process dies now.
    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        let Some(file) = &self.file else { return };
        let mut crashes = state.crashes.clone();
        for &work in &state.under_way {
            let count = crashes.entry(work).or_default();
            *count = count.saturating_add(1);
        }
        if crashes.is_empty() {
            drop(fs::remove_file(file));
            return;
        }
        let json = serde_json::to_vec(&Vec::from_iter(crashes)).expect("counts are plain data");
        let opened = Folders::private_file().truncate(true).open(file);
        if let Err(error) = opened.and_then(|mut file| file.write_all(&json)) {
            tracing::debug!("the work under way is not noted: {error}");
        }
    }
}

impl Attempt<'_> {
    pub fn end_in_crash(mut self) {
        self.has_crashed = true;
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        let has_crashed = self.has_crashed || thread::panicking();
        self.strikes.change(|state| {
            state.under_way.remove(&self.work);
            if has_crashed {
                *state.crashes.entry(self.work).or_default() += 1;
            } else {
                state.crashes.remove(&self.work);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_sets_aside_an_entry_of_any_weight() {
        let strikes = Strikes::load(None);
        for (id, weight) in [(1, 0), (2, RISKY_WEIGHT)] {
            assert!(strikes.guard(Task::Embedding, id, weight, || panic!()).is_none());
        }
        assert_eq!(strikes.all_set_aside(), [1, 2].into());
    }
}
