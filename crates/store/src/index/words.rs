//! Counting a query's words and stems in the documents of a segment.

use cliplog_text::meaning::Stem;
use cliplog_text::words::Word;
use tantivy::postings::{Postings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, InvertedIndexReader};

use super::schema::WORDS;
use super::segment::{Doc, Segment};
use crate::error::Result;

impl Segment {
    /// Each document that has all of `words`, with the sum of `score` over their weighted counts.
    pub fn each_with_words(
        &self,
        words: &[Word],
        score: impl Fn(u32, usize) -> u32,
        mut visit: impl FnMut(Doc, u32),
    ) -> Result<()> {
        let mut scored: Vec<(DocId, u32)> = (0..self.reader.max_doc()).map(|id| (id, 0)).collect();
        let mut counts = vec![0u32; scored.len()];
        for word in words {
            counts.fill(0);
            self.count_word(word, &mut counts)?;
            for &(doc, ref piece) in &self.pieces {
                piece.count_word(word, &mut counts[doc as usize..])?;
            }
            scored.retain(|&(id, _)| counts[id as usize] > 0);
            for (id, sum) in &mut scored {
                *sum += score(counts[*id as usize], self.doc(*id).length());
            }
            if scored.is_empty() {
                break;
            }
        }
        for (id, sum) in scored {
            visit(self.doc(id), sum);
        }
        Ok(())
    }

    /// Each document that has a form of the stem, with how often.
    pub fn each_with_stem(&self, stem: &Stem, mut visit: impl FnMut(Doc, u32)) -> Result<()> {
        let mut counts = vec![0; self.reader.max_doc() as usize];
        self.count_stem(stem, &mut counts)?;
        for &(doc, ref piece) in &self.pieces {
            piece.count_stem(stem, &mut counts[doc as usize..])?;
        }
        for (doc, count) in self.docs().zip(counts).filter(|&(_, count)| count > 0) {
            visit(doc, count);
        }
        Ok(())
    }

    fn count_stem(&self, stem: &Stem, counts: &mut [u32]) -> Result<()> {
        let index = self.reader.inverted_index(WORDS)?;
        let start = stem.start().as_bytes();
        // No UTF-8 holds this byte.
        let end = if stem.has_longer_forms() { [start, b"\xFF"].concat() } else { start.to_vec() };
        let mut terms = index.terms().range().ge(start).le(end).into_stream()?;
        while terms.advance() {
            if str::from_utf8(terms.key()).is_ok_and(|word| stem.has_form(word)) {
                add_counts(&index, terms.value(), 1, counts)?;
            }
        }
        Ok(())
    }

    /// Adds the word's weighted count in each document to `counts`.
    fn count_word(&self, word: &Word, counts: &mut [u32]) -> Result<()> {
        let index = self.reader.inverted_index(WORDS)?;
        let mut terms = index.terms().search(Automaton(word)).into_stream()?;
        while terms.advance() {
            add_counts(&index, terms.value(), word.weight(terms.key()), counts)?;
        }
        Ok(())
    }
}

fn add_counts(index: &InvertedIndexReader, term: &TermInfo, weight: u32, counts: &mut [u32]) -> Result<()> {
    let mut postings = index.read_postings_from_terminfo(term, IndexRecordOption::WithFreqs)?;
    while let Some(count) = counts.get_mut(postings.doc() as usize) {
        *count += weight * postings.term_freq();
        postings.advance();
    }
    Ok(())
}

/// Lets tantivy walk its terms with a word.
struct Automaton<'a>(&'a Word);

impl tantivy_fst::Automaton for Automaton<'_> {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.first_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        self.0.matches_in(*state)
    }

    fn can_match(&self, state: &u32) -> bool {
        self.0.can_match_from(*state)
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.next_state(*state, byte)
    }
}
