//! A segment's copy of its documents' vectors, side by side, so that a search reads them in one sweep.
//!
//! They are scanned flat. A graph would be quicker, but it could not forget.

use cliplog_text::vector::Vector;
use serde::{Deserialize, Serialize};
use tantivy::DocId;
use tantivy::directory::{FileSlice, OwnedBytes};

use super::sealed_file::{Members, SealedFile};
use crate::error::{Error, Result};

const HEAD: &str = "vectors-head";
const ROWS: &str = "vectors";
/// What is unsealed at a time stays in the processor's cache.
const READ_SIZE: usize = 128 << 10;

#[derive(Default, Serialize, Deserialize)]
struct Head {
    model: u64,
    row_size: usize,
    /// A bit for each document: whether it has a row.
    present: Vec<u8>,
}

/// Gathers the vectors of a segment that is being written.
#[derive(Default)]
pub(super) struct VectorPacker {
    head: Head,
    rows: Vec<u8>,
}

/// The vectors of an open segment.
pub(crate) struct PackedVectors {
    head: Head,
    rows: FileSlice,
}

impl VectorPacker {
    /// Documents must come in their order.
    pub fn add(&mut self, doc: DocId, model: u64, vector: &Vector) {
        let doc = doc as usize;
        let row = vector.as_bytes();
        if self.rows.is_empty() {
            self.head.model = model;
            self.head.row_size = row.len();
        }
        if row.len() == self.head.row_size {
            self.head.present.resize(doc / 8 + 1, 0);
            self.head.present[doc / 8] |= 1 << (doc % 8);
            self.rows.extend_from_slice(row);
        }
    }

    pub fn finish(self) -> Result<Members> {
        if self.rows.is_empty() {
            return Ok(Members::new());
        }
        let head = postcard::to_stdvec(&self.head)?;
        Ok(vec![(HEAD.into(), OwnedBytes::new(head)), (ROWS.into(), OwnedBytes::new(self.rows))])
    }
}

impl PackedVectors {
    pub(super) fn open(part: &SealedFile) -> Result<Option<Self>> {
        let (Some(head), Some(rows)) = (part.member(HEAD)?, part.lazy_member(ROWS)) else {
            return Ok(None);
        };
        Ok(Some(Self { head: postcard::from_bytes(&head)?, rows }))
    }

    pub fn model(&self) -> u64 {
        self.head.model
    }

    pub fn has(&self, doc: DocId) -> bool {
        self.head.present.get(doc as usize / 8).is_some_and(|bits| bits >> (doc % 8) & 1 == 1)
    }

    /// Visits each document that has a vector, with its bytes.
    pub fn each(&self, mut visit: impl FnMut(DocId, &[u8])) -> Result<()> {
        let mut docs = (0..self.head.present.len() as DocId * 8).filter(|&doc| self.has(doc));
        let row_size = self.head.row_size;
        let step = READ_SIZE.next_multiple_of(row_size);
        let size = self.rows.num_bytes().get_bytes() as usize;
        for start in (0..size).step_by(step) {
            let rows = self.rows.read_bytes_slice(start..size.min(start + step))?;
            for row in rows.chunks_exact(row_size) {
                visit(docs.next().ok_or(Error::Damaged("an index file has too many vectors"))?, row);
            }
        }
        Ok(())
    }
}
