//! Sets of numbers, kept as ranges.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Its ranges are in order, and neither empty nor touching.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Range<u64>>")]
pub struct Spans(Vec<Range<u64>>);

impl From<Vec<Range<u64>>> for Spans {
    fn from(mut ranges: Vec<Range<u64>>) -> Self {
        ranges.retain(|range| !range.is_empty());
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, joined| {
            let touches = next.start <= joined.end;
            if touches {
                joined.end = joined.end.max(next.end);
            }
            touches
        });
        Self(ranges)
    }
}

impl Spans {
    pub fn add(&mut self, range: Range<u64>) {
        self.0.push(range);
        *self = Self::from(std::mem::take(&mut self.0));
    }

    pub fn covers(&self, range: &Range<u64>) -> bool {
        range.is_empty() || self.0.iter().any(|own| own.start <= range.start && range.end <= own.end)
    }

    pub fn overlaps(&self, range: &Range<u64>) -> bool {
        self.0.iter().any(|own| own.start < range.end && range.start < own.end)
    }

    /// What it lacks of the numbers below `end`, lowest first.
    pub fn gaps(&self, end: u64) -> Vec<Range<u64>> {
        let starts = [0].into_iter().chain(self.0.iter().map(|own| own.end));
        let ends = self.0.iter().map(|own| own.start.min(end)).chain([end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    /// Fills the lowest gaps, until at most `most` ranges are left.
    pub fn coarsen(&mut self, most: usize) {
        while self.0.len() > most.max(1) {
            self.0[1].start = self.0[0].start;
            self.0.remove(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn each_number_is_covered_or_in_a_gap(pairs in prop::collection::vec((0..40u64, 0..40u64), 0..6)) {
            let mut spans = Spans::default();
            pairs.iter().for_each(|&(start, end)| spans.add(start..end));
            let gaps = spans.gaps(30);
            for number in 0..40 {
                let was_added = pairs.iter().any(|&(start, end)| (start..end).contains(&number));
                prop_assert_eq!(spans.covers(&(number..number + 1)), was_added);
                prop_assert_eq!(spans.overlaps(&(number..number + 1)), was_added);
                prop_assert_eq!(gaps.iter().any(|gap| gap.contains(&number)), !was_added && number < 30);
            }
        }
    }
}
