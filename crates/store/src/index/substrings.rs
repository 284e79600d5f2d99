//! Finding the documents of a segment that may hold a substring.

use std::ops::ControlFlow;

use tantivy::DocId;

use super::phrases::Phrase;
use super::schema::{BYTES, PAIRS, TRIGRAMS};
use super::segment::{Segment, Visit};
use crate::error::Result;

impl Segment {
    /// Visits every document whose folded text holds `needle`, and perhaps a few more.
    pub fn each_containing(&self, needle: &[u8], from: DocId, visit: Visit) -> Result<()> {
        let mut long = self.long_docs_containing(needle, from)?.into_iter().peekable();
        let mut flow = ControlFlow::Continue(());
        self.each_short_containing(needle, from, &mut |doc| {
            // The long documents are merged in, so that all come in order.
            while let Some(id) = long.next_if(|&id| id < doc.id) {
                flow = visit(self.doc(id));
                flow?;
            }
            flow = visit(doc);
            flow
        })?;
        while flow.is_continue()
            && let Some(id) = long.next()
        {
            flow = visit(self.doc(id));
        }
        Ok(())
    }

    fn long_docs_containing(&self, needle: &[u8], from: DocId) -> Result<Vec<DocId>> {
        let mut docs = Vec::new();
        for &(doc, ref piece) in &self.pieces {
            if doc >= from && docs.last() != Some(&doc) {
                piece.each_short_containing(needle, 0, &mut |_| {
                    docs.push(doc);
                    ControlFlow::Break(())
                })?;
            }
        }
        Ok(docs)
    }

    fn each_short_containing(&self, needle: &[u8], from: DocId, visit: Visit) -> Result<()> {
        match needle.len() {
            1 => self.each_with_term(BYTES, needle, from, visit),
            2 => self.each_with_term(PAIRS, needle, from, visit),
            3 => self.each_with_term(TRIGRAMS, needle, from, visit),
            _ => self.each_with_phrase(needle, from, visit),
        }
    }

    fn each_with_phrase(&self, needle: &[u8], mut from: DocId, visit: Visit) -> Result<()> {
        let Some(mut phrase) = Phrase::find(self.trigrams()?, needle)? else { return Ok(()) };
        while let Some(id) = phrase.next_from(from)?
            && visit(self.doc(id)).is_continue()
        {
            from = id + 1;
        }
        Ok(())
    }

    /// A quick look, which is all that most segments need for a needle that is nowhere.
    pub fn lacks(&self, trigram: &[u8]) -> Result<bool> {
        Ok(self.pieces.is_empty() && self.trigrams()?.terms().term_ord(trigram)?.is_none())
    }
}
