//! Searching. The index only proposes entries; each is then checked as the searcher sees it.

pub(crate) mod fold;
mod pattern;
mod words;

use std::collections::{BinaryHeap, HashMap};
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::RangeInclusive;

use cliplog_formats::Kind;
pub use pattern::Pattern;
use serde::{Deserialize, Serialize};
pub(crate) use words::Word;

use crate::index::{Doc, Segment};
use crate::{BlobId, Entry, Position, Result, Snapshot};
use words::Words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Owner,
    Guest,
}

pub struct Query<'a> {
    pub pattern: &'a Pattern,
    pub audience: Audience,
    /// The edition of the lens through which `face` sees entries.
    pub edition: u64,
    /// An entry as the audience sees it, or `None` where it sees nothing.
    pub face: &'a dyn Fn(&Entry) -> Option<Face>,
    pub within: RangeInclusive<Position>,
    pub kind: Option<Kind>,
    /// Any part of the application's name.
    pub app: Option<&'a str>,
    pub pinned: Option<bool>,
    /// The rank of the last hit of the page before.
    pub after: Option<Rank>,
}

pub struct Face {
    pub text: String,
    pub kind: Kind,
}

/// Hits come in falling order of this. Only `words` sets more than the position.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rank {
    with_typos: bool,
    score: u32,
    position: Position,
}

pub struct Hit {
    pub entry: Entry,
    pub face: Face,
    /// The byte of the face's text where the first match starts.
    pub start: usize,
    pub rank: Rank,
}

type Flow = Result<ControlFlow<()>>;

struct Search<'a> {
    snapshot: &'a Snapshot<'a>,
    query: &'a Query<'a>,
    visit: &'a mut dyn FnMut(Hit) -> ControlFlow<()>,
    app_matches: HashMap<BlobId, bool>,
}

impl Snapshot<'_> {
    /// Visits the hits in order, until `visit` breaks.
    pub fn search(&self, query: &Query, mut visit: impl FnMut(Hit) -> ControlFlow<()>) -> Result<()> {
        let mut search = Search { snapshot: self, query, visit: &mut visit, app_matches: HashMap::new() };
        let pattern::Kind::Words(words) = &query.pattern.0 else { return search.newest_first() };
        let needs_typos = match query.after {
            Some(rank) if rank.with_typos => true,
            after => !search.best_first(words, false)? && after.is_none(),
        };
        if needs_typos {
            search.best_first(words, true)?;
        }
        Ok(())
    }
}

fn intersect(a: &RangeInclusive<Position>, b: &RangeInclusive<Position>) -> Option<RangeInclusive<Position>> {
    Some(*a.start().max(b.start())..=*a.end().min(b.end())).filter(|both| !both.is_empty())
}

impl Search<'_> {
    fn newest_first(&mut self) -> Result<()> {
        let newest = self.query.after.map_or(Position::LAST, |rank| rank.position.before());
        let Some(within) = intersect(&self.query.within, &(Position::FIRST..=newest)) else { return Ok(()) };
        if self.query.pinned == Some(true) {
            let mut pinned = Vec::from_iter(self.snapshot.pinned()?.iter().map(Entry::position));
            pinned.retain(|position| within.contains(position));
            pinned.sort_unstable();
            return self.offer_all(pinned.into_iter().rev().map(Ok)).map(drop);
        }
        let is_listing = matches!(self.query.pattern.0, pattern::Kind::Any);
        if is_listing && self.query.kind.is_none() && self.query.app.is_none() {
            return self.offer_all(self.snapshot.positions(within)?.rev()).map(drop);
        }
        for stretch in self.snapshot.stretches(self.query.edition)? {
            let Some(mut rest) = intersect(&stretch.range, &within) else { continue };
            if let Some(listed) = &stretch.segment {
                let mut flow = Ok(Continue(()));
                let segment = self.snapshot.store.segment(listed);
                match segment.and_then(|segment| self.offer_indexed(&segment, &mut rest, &mut flow)) {
                    Ok(()) if flow?.is_break() => break,
                    Ok(()) => continue,
                    Err(_) => self.snapshot.store.report_damage(listed),
                }
            }
            if !rest.is_empty() && self.offer_all(self.snapshot.positions(rest)?.rev())?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Shrinks `rest` as it goes, so that a scan can take over where a damaged segment fails.
    fn offer_indexed(
        &mut self,
        segment: &Segment,
        rest: &mut RangeInclusive<Position>,
        flow: &mut Flow,
    ) -> Result<()> {
        let (pattern, from) = (self.query.pattern, segment.first_from(*rest.end()));
        let visit = &mut |doc: Doc| {
            if !self.admits(doc) {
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
        match &pattern.0 {
            pattern::Kind::Substring(finder) => segment.each_containing(finder.needle(), from, visit)?,
            pattern::Kind::Regex(_, held) if !held.is_empty() => {
                segment.each_containing(held.as_bytes(), from, visit)?
            }
            pattern::Kind::Key(key) => segment.each_with_key(*key, from, visit)?,
            _ => segment.each_doc(from, visit),
        }
        Ok(())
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

    /// Returns whether anything was found.
    fn best_first(&mut self, words: &Words, with_typos: bool) -> Result<bool> {
        let mut ranks = Vec::new();
        for stretch in self.snapshot.stretches(self.query.edition)? {
            let Some(range) = intersect(&stretch.range, &self.query.within) else { continue };
            if let Some(listed) = &stretch.segment {
                let scored = self.snapshot.store.segment(listed).and_then(|segment| {
                    segment.each_with_words(words.list(with_typos), words::word_score, |doc, score| {
                        if self.admits(doc) && range.contains(&doc.position()) {
                            ranks.push(Rank { with_typos, score, position: doc.position() });
                        }
                    })
                });
                match scored {
                    Ok(()) => continue,
                    Err(_) => self.snapshot.store.report_damage(listed),
                }
            }
            for position in self.snapshot.positions(range)? {
                let position = position?;
                let score = self.seen(position)?.and_then(|(_, face)| words.score(&face.text, with_typos));
                ranks.extend(score.map(|score| Rank { with_typos, score, position }));
            }
        }
        ranks.retain(|rank| self.query.after.is_none_or(|after| *rank < after));
        let (mut ranks, mut found) = (BinaryHeap::from(ranks), false);
        while let Some(rank) = ranks.pop() {
            let Some(hit) = self.hit(rank)? else { continue };
            found = true;
            if (self.visit)(hit).is_break() {
                break;
            }
        }
        Ok(found)
    }

    fn admits(&mut self, doc: Doc) -> bool {
        doc.is_for(self.query.audience)
            && self.query.kind.is_none_or(|kind| doc.is(kind))
            && (self.query.app.is_none() || self.is_from_app(doc.app()))
    }

    fn is_from_app(&mut self, app: Option<BlobId>) -> bool {
        let Some(wanted) = self.query.app else { return true };
        let matches = |app: &BlobId| {
            self.snapshot.label(*app).is_some_and(|name| fold::fold(&name).contains(&fold::fold(wanted)))
        };
        app.is_some_and(|app| *self.app_matches.entry(app).or_insert_with_key(matches))
    }

    /// The entry at `position`, if it is still there, passes the filters and can be seen.
    fn seen(&mut self, position: Position) -> Result<Option<(Entry, Face)>> {
        let entry = self.snapshot.entry(position.id)?.filter(|entry| {
            entry.position() == position
                && self.query.pinned.is_none_or(|pinned| entry.pinned == pinned)
                && self.is_from_app(entry.app)
        });
        let seen = entry.and_then(|entry| (self.query.face)(&entry).map(|face| (entry, face)));
        Ok(seen.filter(|(_, face)| self.query.kind.is_none_or(|kind| face.kind == kind)))
    }

    fn hit(&mut self, rank: Rank) -> Result<Option<Hit>> {
        let Some((entry, face)) = self.seen(rank.position)? else { return Ok(None) };
        Ok(self.query.pattern.find(&face.text).map(|found| Hit { entry, face, start: found.start, rank }))
    }
}
