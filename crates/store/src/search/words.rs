//! Ranking by words: each entry that has all of a query's words gets a score of its own.

use cliplog_text::words::{Words, word_score};

use super::filters::Filters;
use super::query::Rank;
use crate::error::Result;
use crate::index::Index;
use crate::log::intersect;

/// The ranks of all that may be hits, in no order.
pub(super) fn rank_all(
    filters: &mut Filters,
    index: &Index,
    words: &Words,
    with_typos: bool,
) -> Result<Vec<Rank>> {
    let log = filters.log;
    let mut ranks = Vec::new();
    for stretch in filters.stretches()? {
        let Some(range) = intersect(&stretch.range, &filters.query.within) else { continue };
        if let Some(record) = &stretch.segment {
            let scored = index.segment(record).and_then(|segment| {
                if !filters.enter(&segment)? {
                    return Ok(());
                }
                segment.each_with_words(words.list(with_typos), word_score, |doc, score| {
                    if filters.pass(doc) && range.contains(&doc.position()) {
                        ranks.push(Rank { with_typos, score, position: doc.position() });
                    }
                })
            });
            match scored {
                Ok(()) => continue,
                Err(_) => index.report_damage(record),
            }
        }
        for position in log.positions(range)? {
            let position = position?;
            if let Some((_, face)) = filters.seen(position)?
                && let Some(score) = words.score(&face.text, with_typos)
            {
                ranks.push(Rank { with_typos, score, position });
            }
        }
    }
    Ok(ranks)
}
