//! Choosing the next stretch to index.

use std::ops::RangeInclusive;

use crate::error::{Error, Result};
use crate::log::{Position, Reader, Reading, SegmentRecord, Stretch, overlap};

/// A segment's largest weight. It bounds the memory of a build, and the work after a forget.
const FULL_WEIGHT: u64 = 14 << 20;
/// Segments this light are always joined, so that single copies do not each get a file.
const LIGHT_WEIGHT: u64 = 64 << 10;

type Range = RangeInclusive<Position>;

/// Other builds have `claimed` some ranges. Without `allow_partial`, only a full segment is worth it.
pub(crate) fn plan(
    log: &Reader<Reading>,
    is_current: impl Fn(&SegmentRecord) -> bool,
    claimed: &[Range],
    allow_partial: bool,
) -> Result<Option<Range>> {
    let has_entries = |range: &Range| log.positions(range.clone()).is_ok_and(|mut all| all.next().is_some());
    let mut stretches = log.stretches(is_current)?;
    stretches.retain(|stretch| stretch.segment.is_some() || has_entries(&stretch.range));
    for (at, stretch) in stretches.iter().enumerate().filter(|(_, stretch)| stretch.segment.is_none()) {
        // A long stretch is indexed from its old end, where other builds may be at work already.
        let inside = claimed.iter().filter(|claim| overlap(claim, &stretch.range));
        let claimed_end = inside.map(|claim| claim.end().after()).max();
        let open = claimed_end.unwrap_or(*stretch.range.start())..=*stretch.range.end();
        let Some((range, weight)) = oldest_that_fit(log, open)? else { continue };
        if weight >= FULL_WEIGHT {
            return Ok(Some(range));
        }
        if allow_partial {
            let older = if claimed_end.is_some() { &[] } else { &stretches[at + 1..] };
            return Ok(Some(join_older(range, weight, older, claimed)));
        }
    }
    Ok(None)
}

/// The oldest entries of `range` that fill one segment, and their weight.
fn oldest_that_fit(log: &Reader<Reading>, range: Range) -> Result<Option<(Range, u64)>> {
    if range.is_empty() {
        return Ok(None);
    }
    let mut filled: Option<Range> = None;
    let mut weight = 0;
    for position in log.positions(range)? {
        let position = position?;
        let entry = log.entry(position.id)?.ok_or(Error::Damaged("an entry is missing"))?;
        // A very long text gets a segment of its own, so that forgetting a neighbour does not rebuild it.
        if entry.index_weight() >= FULL_WEIGHT && filled.is_some() {
            weight = FULL_WEIGHT;
            break;
        }
        weight += entry.index_weight();
        let oldest = filled.map_or(position, |filled| *filled.start());
        filled = Some(oldest..=position);
        if weight >= FULL_WEIGHT {
            break;
        }
    }
    Ok(filled.map(|range| (range, weight)))
}

/// Takes in older segments that are no heavier, as a binary counter carries. That keeps both the
/// number of light segments and the rebuilds of each entry logarithmic.
fn join_older(mut range: Range, mut weight: u64, older: &[Stretch], claimed: &[Range]) -> Range {
    for record in older.iter().map_while(|stretch| stretch.segment) {
        let is_claimed = claimed.iter().any(|claim| overlap(claim, &record.range()));
        let is_heavier = record.weight > weight.max(LIGHT_WEIGHT);
        if is_claimed || is_heavier || weight + record.weight > FULL_WEIGHT {
            break;
        }
        range = record.oldest..=*range.end();
        weight += record.weight;
    }
    range
}
