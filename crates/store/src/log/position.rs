//! Places in the order of copying, and ranges of them.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::event::EntryId;
use crate::clock::Micros;

type Range = RangeInclusive<Position>;

/// A place in the order of copying.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub at: Micros,
    pub id: EntryId,
}

impl Position {
    pub const FIRST: Self = Self { at: Micros::MIN, id: 0 };
    pub const LAST: Self = Self { at: Micros::MAX, id: EntryId::MAX };

    pub fn before(self) -> Self {
        let borrowed = Self { at: self.at.saturating_sub(1), id: EntryId::MAX };
        self.id.checked_sub(1).map_or(borrowed, |id| Self { id, ..self })
    }

    pub fn after(self) -> Self {
        let carried = Self { at: self.at.saturating_add(1), id: 0 };
        self.id.checked_add(1).map_or(carried, |id| Self { id, ..self })
    }

    pub(crate) fn key(self) -> (Micros, EntryId) {
        (self.at, self.id)
    }
}

pub(crate) fn overlap(a: &Range, b: &Range) -> bool {
    a.start() <= b.end() && b.start() <= a.end()
}

pub(crate) fn intersect(a: &Range, b: &Range) -> Option<Range> {
    let both = *a.start().max(b.start())..=*a.end().min(b.end());
    (!both.is_empty()).then_some(both)
}
