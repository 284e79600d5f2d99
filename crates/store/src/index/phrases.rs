//! Finding the documents in which a needle's trigrams stand as they do in the needle.

use tantivy::postings::{Postings, SegmentPostings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, InvertedIndexReader, TERMINATED};

use crate::error::Result;

/// Trigrams of a long needle that are looked up, and how many of the rarest are then read.
const TRIGRAMS_LOOKED_UP: usize = 48;
const TRIGRAMS_READ: usize = 6;

/// Some of a needle's trigrams in one segment, rarest first. There are two at least.
pub(super) struct Phrase<'i> {
    index: &'i InvertedIndexReader,
    grams: Vec<Gram>,
    /// Where the needle may end in the present document, by the trigrams read so far.
    ends: Vec<u32>,
    /// The same by the next trigram alone. It is a field to save allocations.
    next_ends: Vec<u32>,
}

struct Gram {
    /// The bytes from its start to the needle's end.
    distance: usize,
    info: TermInfo,
    /// Unsealed only once the rarer ones line up.
    postings: Option<Box<SegmentPostings>>,
}

pub(super) fn skip_to(postings: &mut SegmentPostings, id: DocId) -> DocId {
    if postings.doc() < id { postings.seek(id) } else { postings.doc() }
}

impl Gram {
    fn postings(&mut self, index: &InvertedIndexReader) -> Result<&mut SegmentPostings> {
        let read = || index.read_postings_from_terminfo(&self.info, IndexRecordOption::WithFreqsAndPositions);
        Ok(match &mut self.postings {
            Some(postings) => postings,
            none => none.insert(Box::new(read()?)),
        })
    }
}

impl<'i> Phrase<'i> {
    /// `None` where the segment lacks one of the trigrams. The needle has four bytes or more.
    pub fn find(index: &'i InvertedIndexReader, needle: &[u8]) -> Result<Option<Self>> {
        let mut grams = Vec::with_capacity(TRIGRAMS_LOOKED_UP);
        let step = needle.len().div_ceil(TRIGRAMS_LOOKED_UP);
        for (offset, gram) in needle.windows(3).enumerate().step_by(step) {
            let Some(info) = index.terms().get(gram)? else { return Ok(None) };
            grams.push(Gram { distance: needle.len() - offset, info, postings: None });
        }
        grams.sort_by_key(|gram| gram.info.positions_range.len());
        // Neighbours mostly occur together, so those that overlap the chosen ones least come first.
        let mut chosen: Vec<Gram> = Vec::with_capacity(TRIGRAMS_READ);
        for gap in [3, 2, 1] {
            while chosen.len() < TRIGRAMS_READ {
                let is_apart =
                    |gram: &Gram| chosen.iter().all(|other| other.distance.abs_diff(gram.distance) >= gap);
                let Some(at) = grams.iter().position(is_apart) else { break };
                chosen.push(grams.remove(at));
            }
        }
        Ok(Some(Self { index, grams: chosen, ends: Vec::new(), next_ends: Vec::new() }))
    }

    /// The first such document from `id` on. Each call must begin past the last one's answer.
    pub fn next_from(&mut self, mut id: DocId) -> Result<Option<DocId>> {
        for gram in &mut self.grams[..2] {
            gram.postings(self.index)?;
        }
        loop {
            id = self.next_with_all_opened(id);
            if id == TERMINATED {
                return Ok(None);
            }
            if self.lines_up(id)? {
                return Ok(Some(id));
            }
            id += 1;
        }
    }

    fn next_with_all_opened(&mut self, mut id: DocId) -> DocId {
        'docs: while id != TERMINATED {
            for postings in self.grams.iter_mut().map_while(|gram| gram.postings.as_deref_mut()) {
                let next = skip_to(postings, id);
                if next != id {
                    id = next;
                    continue 'docs;
                }
            }
            break;
        }
        id
    }

    fn lines_up(&mut self, id: DocId) -> Result<bool> {
        for (rank, gram) in self.grams.iter_mut().enumerate() {
            let distance = gram.distance as u32;
            let postings = gram.postings(self.index)?;
            if skip_to(postings, id) != id {
                return Ok(false);
            }
            if rank == 0 {
                postings.positions_with_offset(distance, &mut self.ends);
            } else {
                postings.positions_with_offset(distance, &mut self.next_ends);
                keep_shared(&mut self.ends, &self.next_ends);
            }
            if self.ends.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Both are in order. The steps are sums, since a branch on them would be mispredicted half the time.
fn keep_shared(ours: &mut Vec<u32>, theirs: &[u32]) {
    let mut kept = 0;
    let mut our_place = 0;
    let mut their_place = 0;
    while let (Some(&our), Some(&their)) = (ours.get(our_place), theirs.get(their_place)) {
        if our == their {
            ours[kept] = our;
            kept += 1;
        }
        our_place += usize::from(our <= their);
        their_place += usize::from(their <= our);
    }
    ours.truncate(kept);
}
