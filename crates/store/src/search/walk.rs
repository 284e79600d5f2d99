//! Walking the history in the order of a query's hits: through segments where there are any, else by a scan.

use std::collections::BinaryHeap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::RangeInclusive;
use std::thread;
use std::time::{Duration, Instant};

use cliplog_text::Lookup;
use cliplog_text::words::Words;

use super::filters::Filters;
use super::prefetch::Prefetcher;
use super::query::{Hints, Hit, Query, Rank};
use super::{meaning, words};
use crate::error::Result;
use crate::index::{Doc, Index, Segment};
use crate::log::{Entry, Position, Reader, Reading, Stretch, intersect};

/// Starting a thread takes about a fifth of this.
const PREFETCH_AFTER: Duration = Duration::from_micros(250);
const PREFETCHED_DOCS: usize = 32;
const TRIGRAMS_TRIED: usize = 8;

type Flow = Result<ControlFlow<()>>;
type Range = RangeInclusive<Position>;

/// One search under way. To *offer* an entry is to check it, and to visit it if it is a hit.
struct Walk<'a> {
    log: &'a Reader<'a, Reading>,
    index: &'a Index,
    query: &'a Query<'a>,
    filters: Filters<'a>,
    /// The place in the needle of the trigram that a segment last lacked.
    lacked: usize,
    visit: &'a mut dyn FnMut(Hit) -> ControlFlow<()>,
}

pub(crate) fn search(
    log: &Reader<Reading>,
    index: &Index,
    query: &Query,
    hints: Hints,
    visit: &mut dyn FnMut(Hit) -> ControlFlow<()>,
) -> Result<()> {
    let mut walk = Walk { log, index, query, filters: Filters::new(log, query, hints), lacked: 0, visit };
    match query.pattern.lookup() {
        Lookup::Words(words) => walk.by_words(words),
        Lookup::Meaning(meaning) => {
            let ranks = meaning::rank_all(&mut walk.filters, index, meaning)?;
            walk.best_first(ranks).map(drop)
        }
        _ => walk.newest_first(),
    }
}

/// The first documents of a stretch that may hold the needle. `None` leaves it all to the search itself.
fn first_candidates(index: &Index, stretch: &Stretch, needle: &[u8]) -> Option<Vec<u32>> {
    let segment = index.segment(stretch.segment.as_ref()?).ok()?;
    let mut docs = Vec::new();
    let note = &mut |doc: Doc| {
        docs.push(doc.number() as u32);
        if docs.len() < PREFETCHED_DOCS { Continue(()) } else { Break(()) }
    };
    segment.each_containing(needle, segment.first_from(*stretch.range.end()), note).ok()?;
    Some(docs)
}

impl Walk<'_> {
    fn newest_first(&mut self) -> Result<()> {
        let newest = self.query.after.map_or(Position::LAST, |rank| rank.position.before());
        let Some(within) = intersect(&self.query.within, &(Position::FIRST..=newest)) else { return Ok(()) };
        if self.query.pinned == Some(true) {
            let mut pinned = Vec::from_iter(self.log.pinned()?.iter().map(Entry::position));
            pinned.retain(|position| within.contains(position));
            pinned.sort_unstable();
            return self.offer_all(pinned.into_iter().rev().map(Ok)).map(drop);
        }
        if self.query.pattern.matches_anything() && !self.filters.are_set() {
            return self.offer_all(self.log.positions(within)?.rev()).map(drop);
        }
        let mut stretches = self.filters.stretches()?;
        stretches.retain_mut(|stretch| {
            let Some(range) = intersect(&stretch.range, &within) else { return false };
            stretch.range = range;
            true
        });
        let began = Instant::now();
        for (done, stretch) in stretches.iter().enumerate() {
            if let Lookup::Containing(needle) = self.query.pattern.lookup()
                && began.elapsed() > PREFETCH_AFTER
                && stretches.len() - done > 2
            {
                return self.offer_with_prefetching(&stretches[done..], needle);
            }
            if self.offer_stretch(stretch, None)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn offer_with_prefetching(&mut self, stretches: &[Stretch], needle: &[u8]) -> Result<()> {
        let index = self.index;
        let prefetcher =
            Prefetcher::new(stretches.len(), |number| first_candidates(index, &stretches[number], needle));
        thread::scope(|scope| {
            let _stop = prefetcher.start(scope);
            for (number, stretch) in stretches.iter().enumerate() {
                if self.offer_stretch(stretch, prefetcher.answer(number).as_deref())?.is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    fn offer_stretch(&mut self, stretch: &Stretch, prefetched: Option<&[u32]>) -> Flow {
        let mut rest = stretch.range.clone();
        if let Some(record) = &stretch.segment {
            let mut flow = Ok(Continue(()));
            let segment = self.index.segment(record);
            match segment.and_then(|segment| self.offer_indexed(&segment, prefetched, &mut rest, &mut flow)) {
                Ok(()) => return flow,
                Err(_) => self.index.report_damage(record),
            }
        }
        if rest.is_empty() { Ok(Continue(())) } else { self.offer_all(self.log.positions(rest)?.rev()) }
    }

    /// Shrinks `rest` as it goes, so that a scan can take over where a damaged segment fails.
    fn offer_indexed(
        &mut self,
        segment: &Segment,
        prefetched: Option<&[u32]>,
        rest: &mut Range,
        flow: &mut Flow,
    ) -> Result<()> {
        let lookup = self.query.pattern.lookup();
        let is_ruled_out = match (prefetched, lookup) {
            (Some(docs), _) => docs.is_empty(),
            (None, Lookup::Containing(needle)) => self.lacks_a_trigram(segment, needle)?,
            _ => false,
        };
        if is_ruled_out || !self.filters.enter(segment)? {
            return Ok(());
        }
        let mut from = segment.first_from(*rest.end());
        let visit = &mut |doc: Doc| {
            if !self.filters.pass(doc) {
                return Continue(());
            }
            let position = doc.position();
            if position < *rest.start() {
                return Break(());
            }
            *rest = *rest.start()..=position.before();
            *flow = self.offer_all([Ok(position)]);
            flow.as_ref().copied().unwrap_or(Break(()))
        };
        if let Some(docs @ [.., last]) = prefetched {
            let has_ended = docs.iter().try_for_each(|&id| visit(segment.doc(id))).is_break();
            if has_ended || docs.len() < PREFETCHED_DOCS {
                return Ok(());
            }
            from = last + 1;
        }
        match lookup {
            Lookup::Containing(needle) => segment.each_containing(needle, from, visit)?,
            Lookup::Key(key) => segment.each_with_key(key, from, visit)?,
            Lookup::Everything | Lookup::Words(_) | Lookup::Meaning(_) => segment.each_doc(from, visit),
        }
        Ok(())
    }

    /// What one segment lacks, the next mostly lacks too, so that trigram is tried first.
    fn lacks_a_trigram(&mut self, segment: &Segment, needle: &[u8]) -> Result<bool> {
        let trigrams = needle.windows(3).enumerate();
        let tries = trigrams.len().min(TRIGRAMS_TRIED);
        for (place, trigram) in trigrams.cycle().skip(self.lacked).take(tries) {
            if segment.lacks(trigram)? {
                self.lacked = place;
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn offer_all(&mut self, positions: impl IntoIterator<Item = Result<Position>>) -> Flow {
        for position in positions {
            let rank = Rank { with_typos: false, score: 0, position: position? };
            if let Some(hit) = self.hit(rank)?
                && (self.visit)(hit).is_break()
            {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    }

    fn by_words(&mut self, words: &Words) -> Result<()> {
        let after = self.query.after;
        let mut offer = |with_typos| {
            let mut ranks = words::rank_all(&mut self.filters, self.index, words, with_typos)?;
            ranks.retain(|rank| after.is_none_or(|after| *rank < after));
            self.best_first(ranks)
        };
        // Typos are allowed only where the first page finds nothing without them.
        if let Some(after) = after {
            offer(after.with_typos)?;
        } else {
            let has_found = offer(false)?;
            if !has_found {
                offer(true)?;
            }
        }
        Ok(())
    }

    /// Returns whether anything was found.
    fn best_first(&mut self, ranks: Vec<Rank>) -> Result<bool> {
        let mut ranks = BinaryHeap::from(ranks);
        let mut has_found = false;
        while let Some(rank) = ranks.pop() {
            let Some(hit) = self.hit(rank)? else { continue };
            has_found = true;
            if (self.visit)(hit).is_break() {
                break;
            }
        }
        Ok(has_found)
    }

    fn hit(&mut self, rank: Rank) -> Result<Option<Hit>> {
        let Some((entry, face)) = self.filters.seen(rank.position)? else { return Ok(None) };
        let found = self.query.pattern.find(&face.text);
        Ok(found.map(|found| Hit { entry, face, start: found.start, rank }))
    }
}
