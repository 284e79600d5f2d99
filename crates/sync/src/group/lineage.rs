//! Telling a device from its own backup or clone, which would give out the same numbers again.

use serde::{Deserialize, Serialize};

use crate::codec::random_number;
use crate::merge::Head;

const RUN_LIMIT: usize = 64;

/// The last runs of a device's daemon, oldest first. Two copies of one device part at the next start.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    runs: Vec<Point>,
}

/// A moment in a device's life. A later one of the same lineage compares as greater.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Point {
    /// Counts the runs.
    generation: u64,
    /// How many numbers the device had given out.
    numbers: u64,
    run: u64,
}

impl Lineage {
    pub fn begin_run(&mut self, head: Head) {
        let generation = self.runs.last().map_or(0, |last| last.generation + 1);
        self.runs.push(Point { generation, numbers: head.total(), run: random_number() });
        if self.runs.len() > RUN_LIMIT {
            self.runs.remove(0);
        }
    }

    pub fn point(&self, head: Head) -> Point {
        Point { numbers: head.total(), ..self.runs.last().copied().unwrap_or_default() }
    }

    /// Whether a device of this lineage, which is now at `head`, has been at `point`.
    pub fn has_passed(&self, point: Point, head: Head) -> bool {
        let Some(first) = self.runs.first() else { return false };
        if point.generation < first.generation {
            return point.numbers <= first.numbers;
        }
        let Some(place) = self.runs.iter().position(|start| start.generation == point.generation) else {
            return false;
        };
        let end = self.runs.get(place + 1).map_or(head.total(), |next| next.numbers);
        self.runs[place].run == point.run && point.numbers <= end
    }
}
