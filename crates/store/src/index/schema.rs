//! What a segment holds for each document.

use std::path::PathBuf;

use cliplog_text::fold;
use cliplog_text::pieces::Piece;
use tantivy::directory::RamDirectory;
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::IndexRecordOption::{self, Basic, WithFreqs, WithFreqsAndPositions};
use tantivy::schema::{FAST, Field, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Directory, DocId, Index, IndexSettings, SingleSegmentIndexWriter, TantivyDocument};

use super::document::{Audience, Document};
use super::postings::Terms;
use super::sealed_file::Members;
use crate::error::{Error, Result};
use crate::log::Entry;

/// Every three bytes of the folded text, with positions. Bytes bound the number of terms in any script.
pub(super) const TRIGRAMS: Field = Field::from_field_id(0);
/// Every byte and every two bytes, for the shortest queries.
pub(super) const BYTES: Field = Field::from_field_id(1);
pub(super) const PAIRS: Field = Field::from_field_id(2);
pub(super) const WORDS: Field = Field::from_field_id(3);
/// Big-endian.
pub(super) const KEYS: Field = Field::from_field_id(4);
const FIELDS: [(&str, IndexRecordOption); 5] = [
    ("trigrams", WithFreqsAndPositions),
    ("bytes", Basic),
    ("pairs", Basic),
    ("words", WithFreqs),
    ("keys", Basic),
];
pub(super) const COLUMNS: [&str; 7] = ["at", "id", "app", "kind", "audience", "length", "span"];
/// The member that marks a part as a piece, and holds its document's number in the main part.
pub(super) const PIECE_OF: &str = "piece-of";
/// tantivy's writer gets only the columns, so it needs the least that it accepts.
const WRITER_MEMORY: usize = 1 << 20;

/// Raised with any change to the fields, the columns or the folding.
const LAYOUT_VERSION: u64 = 1;

/// What a segment must be listed with to be used: how entries read, and how segments are laid out.
pub(crate) fn full_edition(lens_edition: u64) -> u64 {
    lens_edition.wrapping_add(LAYOUT_VERSION)
}

pub(super) fn audience_code(audience: Option<Audience>) -> u64 {
    audience.map_or(0, |audience| audience as u64 + 1)
}

/// Makes one segment in memory.
pub(super) struct Builder {
    writer: SingleSegmentIndexWriter,
    directory: RamDirectory,
    count: DocId,
    trigrams: Terms<u32>,
    bytes: Terms<u8>,
    pairs: Terms<u16>,
    words: Terms<String>,
    keys: Terms<u32>,
    /// For each byte and pair, the count of documents when it was last met.
    met: Box<([DocId; 1 << 8], [DocId; 1 << 16])>,
}

impl Builder {
    pub fn new() -> Result<Self> {
        let mut schema = Schema::builder();
        for (name, record) in FIELDS {
            let indexing = TextFieldIndexing::default().set_index_option(record).set_fieldnorms(false);
            schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
        }
        COLUMNS.into_iter().for_each(|name| _ = schema.add_u64_field(name, FAST));
        let settings =
            IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
        let (directory, index) = (RamDirectory::create(), Index::builder().schema(schema.build()));
        let writer =
            index.settings(settings).single_segment_index_writer(directory.clone(), WRITER_MEMORY)?;
        let (trigrams, bytes, pairs, words, keys) = Default::default();
        let met = Box::new(([0; _], [0; _]));
        Ok(Self { writer, directory, count: 0, trigrams, bytes, pairs, words, keys, met })
    }

    /// The number that the next document gets.
    pub fn next_doc(&self) -> DocId {
        self.count
    }

    /// Gives the next document its text, and returns the length that scores go by.
    pub fn add_text(&mut self, piece: &Piece) -> usize {
        let doc = self.count;
        let mut folded = fold::fold(piece.text);
        let plain = fold::without_accents(&folded);
        for (_, word) in fold::words(&plain) {
            self.words.add(word, doc, 0);
        }
        let length = plain.len();
        if piece.with_overlap.len() > piece.text.len() {
            folded = fold::fold(piece.with_overlap);
        }
        self.add_grams(doc, folded.as_bytes());
        length
    }

    /// Adds all of a document but its text.
    pub fn end_document(&mut self, entry: &Entry, document: &Document, length: usize) -> Result<()> {
        let Document { audience, kind, ref keys, .. } = *document;
        for key in keys {
            self.keys.add(key, self.count, 0);
        }
        self.count += 1;
        let app = entry.app.map_or(0, |app| u64::from(app.0) + 1);
        // How long before its place it was copied at the earliest, which for most is no time at all.
        let span =
            entry.position().at.abs_diff(entry.first_copied_at.min(entry.copied_at).min(entry.position().at));
        let columns = [
            entry.position().at as u64,
            entry.id,
            app,
            kind as u64,
            audience_code(audience),
            length as u64,
            span,
        ];
        let mut document = TantivyDocument::with_capacity(64);
        for (field, value) in (FIELDS.len() as u32..).zip(columns) {
            document.add_u64(Field::from_field_id(field), value);
        }
        Ok(self.writer.add_document(document)?)
    }

    fn add_grams(&mut self, doc: DocId, text: &[u8]) {
        let mut window = 0u32;
        let is_new = |met: &mut DocId| std::mem::replace(met, doc + 1) != doc + 1;
        for (at, &byte) in (0u32..).zip(text) {
            window = (window << 8 | u32::from(byte)) & 0xFF_FFFF;
            if is_new(&mut self.met.0[usize::from(byte)]) {
                self.bytes.add(&byte, doc, 0);
            }
            if at >= 1 && is_new(&mut self.met.1[usize::from(window as u16)]) {
                self.pairs.add(&(window as u16), doc, 0);
            }
            if at >= 2 {
                self.trigrams.add(&window, doc, at - 2);
            }
        }
    }

    pub fn finish(self) -> Result<Members> {
        const MISSING: Error = Error::Damaged("a new index file is missing");
        let index = self.writer.finalize()?;
        let segment = index.searchable_segments()?.pop().ok_or(MISSING)?;
        // The writer has left these empty.
        for part in [SegmentComponent::Terms, SegmentComponent::Postings, SegmentComponent::Positions] {
            self.directory.delete(&segment.relative_path(part)).or(Err(MISSING))?;
        }
        let mut serializer = InvertedIndexSerializer::open(&segment)?;
        let kept = |field: Field| (field, FIELDS[field.field_id() as usize].1);
        let three = |window: u32| [16, 8, 0].map(|shift| (window >> shift) as u8);
        self.trigrams.write(&mut serializer, kept(TRIGRAMS), three)?;
        self.bytes.write(&mut serializer, kept(BYTES), u8::to_be_bytes)?;
        self.pairs.write(&mut serializer, kept(PAIRS), u16::to_be_bytes)?;
        self.words.write(&mut serializer, kept(WORDS), String::into_bytes)?;
        self.keys.write(&mut serializer, kept(KEYS), u32::to_be_bytes)?;
        serializer.close()?;

        let mut paths = index.directory().list_managed_files();
        paths.insert("meta.json".into());
        let read = |path: PathBuf| {
            let file = self.directory.open_read(&path).or(Err(MISSING))?;
            Ok((path, file.read_bytes()?))
        };
        paths.into_iter().map(read).collect()
    }
}
