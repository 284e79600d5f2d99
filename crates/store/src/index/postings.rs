//! Gathering where each term occurs, and handing that to tantivy.
//!
//! tantivy's own indexer treats every trigram as a token with a text, which is several times slower.

use std::hash::Hash;
use std::io;

use hashbrown::{Equivalent, HashMap};
use tantivy::DocId;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::{Field, IndexRecordOption};

/// The terms of one field. Occurrences must be added in the order of documents, then of positions.
#[derive(Default)]
pub(super) struct Terms<K>(HashMap<K, Occurrences>);

/// Varints of steps, doubled. An odd one moves on to a later document, and an even one to a position.
#[derive(Default)]
struct Occurrences {
    steps: Vec<u8>,
    /// One past the last document.
    doc_end: DocId,
    position: u32,
}

impl Occurrences {
    #[inline]
    fn add(&mut self, doc: DocId, position: u32) {
        if self.doc_end != doc + 1 {
            self.push((doc - self.doc_end) << 1 | 1);
            self.doc_end = doc + 1;
            self.position = 0;
        }
        self.push((position - self.position) << 1);
        self.position = position;
    }

    #[inline]
    fn push(&mut self, mut step: u32) {
        while step >= 0x80 {
            self.steps.push(step as u8 | 0x80);
            step >>= 7;
        }
        self.steps.push(step as u8);
    }

    /// Visits each document with the gaps between its positions.
    fn each_doc(&self, gaps: &mut Vec<u32>, mut visit: impl FnMut(DocId, &[u32])) {
        let mut doc_end = 0;
        let mut step = 0;
        let mut shift = 0;
        gaps.clear();
        for &byte in &self.steps {
            step |= u32::from(byte & 0x7F) << shift;
            shift += 7;
            let has_more_bytes = byte >= 0x80;
            if has_more_bytes {
                continue;
            }
            let is_position = step & 1 == 0;
            if is_position {
                gaps.push(step >> 1);
            } else {
                if !gaps.is_empty() {
                    visit(doc_end - 1, gaps);
                }
                gaps.clear();
                doc_end += (step >> 1) + 1;
            }
            step = 0;
            shift = 0;
        }
        visit(doc_end - 1, gaps);
    }
}

impl<K: Hash + Ord> Terms<K> {
    #[inline]
    pub fn add<Q>(&mut self, term: &Q, doc: DocId, position: u32)
    where
        Q: Hash + Equivalent<K> + ToOwned<Owned = K> + ?Sized,
    {
        match self.0.get_mut(term) {
            Some(known) => known.add(doc, position),
            None => self.0.entry(term.to_owned()).or_default().add(doc, position),
        }
    }

    /// `spell` gives a term's bytes, which must sort as the terms do.
    pub fn write<B: AsRef<[u8]>>(
        self,
        serializer: &mut InvertedIndexSerializer,
        (field, record): (Field, IndexRecordOption),
        spell: impl Fn(K) -> B,
    ) -> io::Result<()> {
        let mut terms = Vec::from_iter(self.0);
        terms.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut serializer = serializer.new_field(field, 0, None)?;
        let mut gaps = Vec::new();
        for (term, occurrences) in terms {
            serializer.new_term(spell(term).as_ref(), 0, record.has_freq())?;
            occurrences.each_doc(&mut gaps, |doc, gaps| serializer.write_doc(doc, gaps.len() as u32, gaps));
            serializer.close_term()?;
        }
        serializer.close()
    }
}
