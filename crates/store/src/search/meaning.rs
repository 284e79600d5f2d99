//! Ranking by meaning: every entry that the searcher may see goes into a tally.

use std::collections::HashSet;

use cliplog_text::meaning::Meaning;
use cliplog_text::vector::Probe;

use super::filters::Filters;
use super::query::Rank;
use super::tally::{Row, Tally};
use crate::error::Result;
use crate::index::{Index, Segment};
use crate::log::{Entry, EntryId, Position, SegmentRecord, Stretch};

struct TallyBuilder<'a, 'f> {
    filters: &'a mut Filters<'f>,
    meaning: &'a Meaning,
    /// The query's vector and its model, where the stored ones are of that model too.
    vector: Option<(u64, &'a Probe)>,
    hidden: HashSet<EntryId>,
    /// Set where only pins are wanted.
    pins: Option<HashSet<EntryId>>,
    tally: Tally,
}

/// The ranks of all that may be hits and come after the query's cursor.
pub(super) fn rank_all(filters: &mut Filters, index: &Index, meaning: &Meaning) -> Result<Vec<Rank>> {
    let log = filters.log;
    let query = filters.query;
    let model = log.vector_editions()?.model;
    let vector = meaning.vector.as_ref().filter(|(edition, _)| *edition == model);
    let pins = (query.pinned == Some(true)).then(|| log.pinned()).transpose()?;
    let mut builder = TallyBuilder {
        meaning,
        vector: vector.map(|(edition, probe)| (*edition, probe)),
        hidden: if filters.hints.skips_hidden { log.hidden_ids()? } else { HashSet::new() },
        pins: pins.map(|pins| pins.iter().map(|pin| pin.id).collect()),
        tally: Tally::new(meaning.stems.len()),
        filters,
    };
    builder.tally.rows.reserve(log.entry_count()? as usize);
    for stretch in builder.filters.stretches()? {
        builder.add(index, stretch)?;
    }
    let rank = |(position, score)| Rank { with_typos: false, score, position };
    let mut ranks = Vec::with_capacity(builder.tally.rows.len());
    ranks.extend(builder.tally.scores().map(rank));
    if let Some(after) = query.after {
        // A copy made since the page before has moved every score a little.
        let after = ranks.iter().copied().find(|rank| rank.position == after.position).unwrap_or(after);
        ranks.retain(|rank| *rank < after);
    }
    Ok(ranks)
}

impl TallyBuilder<'_, '_> {
    fn add(&mut self, index: &Index, stretch: Stretch) -> Result<()> {
        if let Some(record) = &stretch.segment {
            let first = self.tally.rows.len();
            if index.segment(record).and_then(|segment| self.add_indexed(record, &segment)).is_ok() {
                return Ok(());
            }
            index.report_damage(record);
            self.tally.truncate(first);
        }
        let log = self.filters.log;
        for position in log.positions(stretch.range)?.rev() {
            if let Some(entry) = log.entry(position?.id)? {
                self.add_unindexed(&entry);
            }
        }
        Ok(())
    }

    fn add_unindexed(&mut self, entry: &Entry) {
        let Some(text) = self.filters.text_of(entry) else { return };
        let row = self.tally.rows.len();
        let (counts, length) = self.meaning.count(&text);
        for (stem, count) in counts.into_iter().enumerate() {
            self.tally.note_stem(stem, row, count, length);
        }
        let position = entry.position();
        let similarity = self.similarity(entry, &text);
        self.tally.rows.push(Row { position, similarity, may_be_hit: self.is_wanted(position) });
    }

    fn add_indexed(&mut self, record: &SegmentRecord, segment: &Segment) -> Result<()> {
        let has_hits = self.filters.enter(segment)?;
        let audience = self.filters.query.audience;
        let has_filters = self.filters.are_set();
        let mut row_of_doc = vec![None; segment.docs().len()];
        for doc in segment.current_docs(record, self.filters.log)?.iter() {
            let position = doc.position;
            if doc.is_for(audience) && !self.hidden.contains(&position.id) {
                let passes = !has_filters || (has_hits && self.filters.pass(segment.doc(doc.id)));
                row_of_doc[doc.id as usize] = Some(self.tally.rows.len());
                self.tally.rows.push(Row {
                    position,
                    similarity: None,
                    may_be_hit: passes && self.is_wanted(position),
                });
            }
        }
        for (place, stem) in self.meaning.stems.iter().enumerate() {
            segment.each_with_stem(stem, |doc, count| {
                if let Some(row) = row_of_doc[doc.number()] {
                    self.tally.note_stem(place, row, count, doc.length());
                }
            })?;
        }
        self.compare_indexed(segment, &row_of_doc)
    }

    fn compare_indexed(&mut self, segment: &Segment, row_of_doc: &[Option<usize>]) -> Result<()> {
        let Some((model, probe)) = self.vector else { return Ok(()) };
        if let Some(packed) = segment.vectors()?.filter(|packed| packed.model() == model) {
            packed.each(|doc, vector| {
                if let Some(&Some(row)) = row_of_doc.get(doc as usize) {
                    self.tally.rows[row].similarity = probe.similarity(vector);
                }
            })?;
        }
        // These were embedded after the segment was built.
        let log = self.filters.log;
        for &row in row_of_doc.iter().flatten() {
            let Row { position, similarity, .. } = self.tally.rows[row];
            if similarity.is_none()
                && log.has_vector(position.id)?
                && let Some(entry) = log.entry(position.id)?
                && let Some(text) = self.filters.text_of(&entry)
            {
                self.tally.rows[row].similarity = self.similarity(&entry, &text);
            }
        }
        Ok(())
    }

    fn similarity(&self, entry: &Entry, text: &str) -> Option<f32> {
        let (_, probe) = self.vector?;
        probe.similarity(self.filters.log.vector(entry, text)?.as_bytes())
    }

    fn is_wanted(&self, position: Position) -> bool {
        let is_pinned_if_need_be = self.pins.as_ref().is_none_or(|pins| pins.contains(&position.id));
        is_pinned_if_need_be && self.filters.query.within.contains(&position)
    }
}
