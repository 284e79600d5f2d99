//! Writing one index file. A long text goes to the disk piece by piece, which bounds the memory.

use cliplog_text::pieces::{PIECE_SIZE, Piece, pieces};
use cliplog_text::vector::Vector;
use tantivy::directory::OwnedBytes;

use super::document::Document;
use super::schema::{Builder, PIECE_OF};
use super::sealed_file::Sealer;
use super::vectors::VectorPacker;
use crate::error::Result;
use crate::log::Entry;

pub(crate) struct SegmentWriter {
    sealer: Sealer,
    main: Builder,
    vectors: VectorPacker,
}

impl SegmentWriter {
    pub(super) fn new(sealer: Sealer) -> Result<Self> {
        Ok(Self { sealer, main: Builder::new()?, vectors: VectorPacker::default() })
    }

    /// Gives the next document its vector.
    pub fn add_vector(&mut self, model: u64, vector: &Vector) {
        self.vectors.add(self.main.next_doc(), model, vector);
    }

    /// Once `is_cancelled`, the rest of the text is left out, and the file must be given up.
    pub fn add(&mut self, entry: &Entry, document: &Document, is_cancelled: impl Fn() -> bool) -> Result<()> {
        let is_long = document.text.len() > PIECE_SIZE;
        let mut length = 0;
        for piece in pieces(&document.text).take_while(|_| !is_cancelled()) {
            length += if is_long {
                self.add_as_own_part(entry, document, &piece)?
            } else {
                self.main.add_text(&piece)
            };
        }
        self.main.end_document(entry, document, length)
    }

    fn add_as_own_part(&mut self, entry: &Entry, document: &Document, piece: &Piece) -> Result<usize> {
        let mut builder = Builder::new()?;
        let length = builder.add_text(piece);
        builder.end_document(entry, document, length)?;
        let mut members = builder.finish()?;
        let doc = self.main.next_doc().to_le_bytes();
        members.push((PIECE_OF.into(), OwnedBytes::new(doc.to_vec())));
        self.sealer.append(members)?;
        Ok(length)
    }

    pub fn finish(mut self) -> Result<()> {
        let mut members = self.main.finish()?;
        members.extend(self.vectors.finish()?);
        self.sealer.append(members)?;
        self.sealer.sync()
    }
}
