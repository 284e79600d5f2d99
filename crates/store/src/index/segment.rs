//! One open segment and its documents. Documents are numbered newest first.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use cliplog_formats::Kind;
use parking_lot::Mutex;
use tantivy::columnar::ColumnValues;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet, Index, InvertedIndexReader, SegmentReader, TERMINATED};

use super::document::Audience;
use super::phrases::skip_to;
use super::schema::{COLUMNS, Column, KEYS, PIECE_OF, TRIGRAMS, audience_code};
use super::sealed_file::SealedFile;
use super::vectors::PackedVectors;
use crate::clock::Micros;
use crate::error::{Error, Result};
use crate::log::{BlobId, Position, Reader, Reading, SegmentRecord};

pub(crate) struct Segment {
    file: SealedFile,
    pub(super) reader: SegmentReader,
    trigrams: OnceLock<Arc<InvertedIndexReader>>,
    columns: Vec<Arc<dyn ColumnValues<u64>>>,
    /// The texts of the long documents, each piece with its document.
    pub(super) pieces: Vec<(DocId, Segment)>,
    /// What [`Self::current_docs`] last gave, with the stale weight that the segment had then.
    current_docs: Mutex<Option<(u64, Arc<[CurrentDoc]>)>>,
}

/// One document of a segment. Its columns are read as they are asked for.
#[derive(Clone, Copy)]
pub(crate) struct Doc<'a> {
    segment: &'a Segment,
    pub(super) id: DocId,
}

impl Doc<'_> {
    fn column(self, column: Column) -> u64 {
        self.segment.columns[column as usize].get_val(self.id)
    }

    pub fn number(self) -> usize {
        self.id as usize
    }

    pub fn position(self) -> Position {
        Position { at: self.column(Column::At) as i64, id: self.column(Column::Id) }
    }

    pub fn app(self) -> Option<BlobId> {
        self.column(Column::App).checked_sub(1).map(|slot| BlobId(slot as u32))
    }

    pub fn is(self, kind: Kind) -> bool {
        self.column(Column::Kind) == kind as u64
    }

    pub fn is_for(self, audience: Audience) -> bool {
        is_code_for(self.column(Column::Audience), audience)
    }

    pub fn length(self) -> usize {
        self.column(Column::Length) as usize
    }

    /// No copy of it was made before this.
    pub fn earliest_copy(self) -> Micros {
        (self.column(Column::At) as Micros).saturating_sub_unsigned(self.column(Column::Span))
    }

    pub fn is_among(self, docs: &Docs) -> bool {
        docs.0.get(self.id as usize) == Some(&true)
    }
}

/// A document that is not stale, with the columns that a search by meaning would decode each time.
pub(crate) struct CurrentDoc {
    pub id: DocId,
    pub position: Position,
    audience: u8,
}

impl CurrentDoc {
    pub fn is_for(&self, audience: Audience) -> bool {
        is_code_for(self.audience.into(), audience)
    }
}

fn is_code_for(code: u64, audience: Audience) -> bool {
    [audience_code(None), audience_code(Some(audience))].contains(&code)
}

/// Some of a segment's documents.
pub(crate) struct Docs(Vec<bool>);

impl Docs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub(super) type Visit<'v> = &'v mut dyn FnMut(Doc) -> ControlFlow<()>;

impl Segment {
    pub(super) fn open(mut part: SealedFile) -> Result<Self> {
        let mut pieces = Vec::new();
        while let Some(mut doc) = part.member(PIECE_OF)? {
            let next = part.next_part()?;
            pieces.push((doc.read_u32(), Self::open_part(part)?));
            part = next;
        }
        Ok(Self { pieces, ..Self::open_part(part)? })
    }

    fn open_part(file: SealedFile) -> Result<Self> {
        let segments = Index::open(file.clone())?.searchable_segments()?;
        let reader = SegmentReader::open(segments.first().ok_or(Error::Damaged("an index file is empty"))?)?;
        let column = |name: &str| Ok(reader.fast_fields().u64(name)?.first_or_default_col(0));
        let columns = if reader.max_doc() == 0 {
            Vec::new()
        } else {
            COLUMNS.into_iter().map(column).collect::<Result<_>>()?
        };
        Ok(Self {
            file,
            columns,
            reader,
            trigrams: OnceLock::new(),
            pieces: Vec::new(),
            current_docs: Mutex::default(),
        })
    }

    pub fn doc(&self, id: DocId) -> Doc<'_> {
        Doc { segment: self, id }
    }

    pub fn docs(&self) -> impl ExactSizeIterator<Item = Doc<'_>> {
        (0..self.reader.max_doc()).map(|id| self.doc(id))
    }

    /// The documents whose entries have not been copied again since.
    pub fn current_docs(&self, record: &SegmentRecord, log: &Reader<Reading>) -> Result<Arc<[CurrentDoc]>> {
        let mut known = self.current_docs.lock();
        if let Some((_, docs)) = known.as_ref().filter(|(weight, _)| *weight == record.stale_weight) {
            return Ok(docs.clone());
        }
        let positions = log.positions(record.range())?.rev().collect::<Result<Vec<_>>>()?;
        let mut positions = positions.into_iter().peekable();
        let if_current = |doc: Doc| {
            let position = doc.position();
            while positions.next_if(|next| *next > position).is_some() {}
            let current = CurrentDoc { id: doc.id, position, audience: doc.column(Column::Audience) as u8 };
            (positions.peek() == Some(&position)).then_some(current)
        };
        let docs = Arc::<[CurrentDoc]>::from_iter(self.docs().filter_map(if_current));
        *known = Some((record.stale_weight, docs.clone()));
        Ok(docs)
    }

    pub fn vectors(&self) -> Result<Option<PackedVectors>> {
        PackedVectors::open(&self.file)
    }

    /// The first document at or before `position`.
    pub fn first_from(&self, position: Position) -> DocId {
        let mut low = 0;
        let mut high = self.reader.max_doc();
        while low < high && self.doc(low).position() > position {
            let middle = low.midpoint(high);
            if self.doc(middle).position() > position { low = middle + 1 } else { high = middle }
        }
        low
    }

    pub fn each_doc(&self, from: DocId, visit: Visit) {
        for id in from..self.reader.max_doc() {
            if visit(self.doc(id)).is_break() {
                break;
            }
        }
    }

    pub fn each_with_key(&self, key: u32, from: DocId, visit: Visit) -> Result<()> {
        self.each_with_term(KEYS, &key.to_be_bytes(), from, visit)
    }

    pub fn with_key(&self, key: u32) -> Result<Docs> {
        let mut docs = Vec::new();
        self.each_with_key(key, 0, &mut |doc| {
            docs.resize(doc.id as usize, false);
            docs.push(true);
            ControlFlow::Continue(())
        })?;
        Ok(Docs(docs))
    }

    pub(super) fn each_with_term(&self, field: Field, term: &[u8], from: DocId, visit: Visit) -> Result<()> {
        let index = self.reader.inverted_index(field)?;
        if let Some(info) = index.terms().get(term)? {
            let mut postings = index.read_postings_from_terminfo(&info, IndexRecordOption::Basic)?;
            let mut id = skip_to(&mut postings, from);
            while id != TERMINATED && visit(self.doc(id)).is_continue() {
                id = postings.advance();
            }
        }
        Ok(())
    }

    pub(super) fn trigrams(&self) -> Result<&InvertedIndexReader> {
        if let Some(index) = self.trigrams.get() {
            return Ok(index);
        }
        let index = self.reader.inverted_index(TRIGRAMS)?;
        Ok(self.trigrams.get_or_init(|| index))
    }
}
