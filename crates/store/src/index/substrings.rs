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
            let before = std::iter::from_fn(|| long.next_if(|&id| id < doc.id));
            flow = before.chain([doc.id]).try_for_each(|id| visit(self.doc(id)));
            flow
        })?;
        if flow.is_continue() {
            _ = long.try_for_each(|id| visit(self.doc(id)));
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
        if let length @ 1..=3 = needle.len() {
            return self.each_with_term([BYTES, PAIRS, TRIGRAMS][length - 1], needle, from, visit);
        }
        let Some(mut phrase) = Phrase::find(self.trigrams()?, needle)? else { return Ok(()) };
        let mut from = from;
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
