//! The builds under way, so that a change to their stretch can invalidate them.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::log::Position;

/// By the names of the files that they will write.
#[derive(Default)]
pub(crate) struct Builds(HashMap<u64, Build>);

#[derive(Default)]
struct Build {
    /// `None` while it is being chosen, when any position may turn out to matter.
    range: Option<RangeInclusive<Position>>,
    changed: Vec<Position>,
}

impl Builds {
    pub fn begin(&mut self, name: u64) {
        self.0.insert(name, Build::default());
    }

    pub fn claim(&mut self, name: u64, range: RangeInclusive<Position>) {
        self.0.entry(name).or_default().range = Some(range);
    }

    pub fn end(&mut self, name: u64) {
        self.0.remove(&name);
    }

    pub fn claimed(&self) -> Vec<RangeInclusive<Position>> {
        self.0.values().filter_map(|build| build.range.clone()).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = u64> {
        self.0.keys().copied()
    }

    pub fn note_changes(&mut self, changed: &[Position]) {
        for build in self.0.values_mut() {
            let matters = |at: &&Position| build.range.as_ref().is_none_or(|range| range.contains(at));
            build.changed.extend(changed.iter().filter(matters));
        }
    }

    pub fn is_invalidated(&self, name: u64) -> bool {
        let Some(Build { range: Some(range), changed }) = self.0.get(&name) else { return true };
        changed.iter().any(|at| range.contains(at))
    }
}
