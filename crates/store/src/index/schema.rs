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
/// In the order of [`Column`].
pub(super) const COLUMNS: [&str; 7] = ["at", "id", "app", "kind", "audience", "length", "span"];
/// The member that marks a part as a piece, and holds its document's number in the main part.
pub(super) const PIECE_OF: &str = "piece-of";
/// tantivy's writer gets only the columns, so it needs the least that it accepts.
const WRITER_MEMORY: usize = 1 << 20;

/// Raised with any change to the fields, the columns or the folding.
const LAYOUT_VERSION: u64 = 1;

/// A number that each document has.
#[derive(Clone, Copy)]
pub(super) enum Column {
    /// The two halves of its entry's position.
    At,
    Id,
    /// One more than the blob of the application's name, or zero for none.
    App,
    Kind,
    Audience,
    Length,
    /// How long before its place it was copied at the earliest, which for most is no time at all.
    Span,
}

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
    last_seen: Box<LastSeen>,
}

/// For each byte and pair, one past the last document that had it.
struct LastSeen {
    bytes: [DocId; 1 << 8],
    pairs: [DocId; 1 << 16],
}

impl Builder {
    pub fn new() -> Result<Self> {
        let mut schema = Schema::builder();
        for (name, record) in FIELDS {
            let indexing = TextFieldIndexing::default().set_index_option(record).set_fieldnorms(false);
            schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
        }
        for name in COLUMNS {
            schema.add_u64_field(name, FAST);
        }
        let settings =
            IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
        let directory = RamDirectory::create();
        let index = Index::builder().schema(schema.build()).settings(settings);
        Ok(Self {
            writer: index.single_segment_index_writer(directory.clone(), WRITER_MEMORY)?,
            directory,
            count: 0,
            trigrams: Terms::default(),
            bytes: Terms::default(),
            pairs: Terms::default(),
            words: Terms::default(),
            keys: Terms::default(),
            last_seen: Box::new(LastSeen { bytes: [0; _], pairs: [0; _] }),
        })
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
        for key in &document.keys {
            self.keys.add(key, self.count, 0);
        }
        self.count += 1;
        let place = entry.position().at;
        let earliest_copy = entry.first_copied_at.min(entry.copied_at).min(place);
        let columns = [
            (Column::At, place as u64),
            (Column::Id, entry.id),
            (Column::App, entry.app.map_or(0, |app| u64::from(app.0) + 1)),
            (Column::Kind, document.kind as u64),
            (Column::Audience, audience_code(document.audience)),
            (Column::Length, length as u64),
            (Column::Span, place.abs_diff(earliest_copy)),
        ];
        let mut row = TantivyDocument::with_capacity(64);
        for (column, value) in columns {
            row.add_u64(Field::from_field_id(FIELDS.len() as u32 + column as u32), value);
        }
        Ok(self.writer.add_document(row)?)
    }

    fn add_grams(&mut self, doc: DocId, text: &[u8]) {
        let mut window = 0u32;
        let is_new = |last_seen: &mut DocId| std::mem::replace(last_seen, doc + 1) != doc + 1;
        for (at, &byte) in (0u32..).zip(text) {
            window = (window << 8 | u32::from(byte)) & 0xFF_FFFF;
            if is_new(&mut self.last_seen.bytes[usize::from(byte)]) {
                self.bytes.add(&byte, doc, 0);
            }
            if at >= 1 && is_new(&mut self.last_seen.pairs[usize::from(window as u16)]) {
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
        let with_options = |field: Field| (field, FIELDS[field.field_id() as usize].1);
        let trigram_bytes = |window: u32| [16, 8, 0].map(|shift| (window >> shift) as u8);
        self.trigrams.write(&mut serializer, with_options(TRIGRAMS), trigram_bytes)?;
        self.bytes.write(&mut serializer, with_options(BYTES), u8::to_be_bytes)?;
        self.pairs.write(&mut serializer, with_options(PAIRS), u16::to_be_bytes)?;
        self.words.write(&mut serializer, with_options(WORDS), String::into_bytes)?;
        self.keys.write(&mut serializer, with_options(KEYS), u32::to_be_bytes)?;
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
