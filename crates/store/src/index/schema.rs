//! What a segment holds for each document.

use std::path::PathBuf;

use tantivy::directory::{OwnedBytes, RamDirectory};
use tantivy::schema::{
    FAST, Field, IndexRecordOption, NumericOptions, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};
use tantivy::{Directory, Index, IndexSettings, SingleSegmentIndexWriter, TantivyDocument};

use super::Document;
use crate::search::{Audience, fold};
use crate::{Entry, Error, Result};

/// Every three bytes of the folded text, with positions. Bytes bound the number of terms in any script.
pub(super) const TRIGRAMS: Field = Field::from_field_id(0);
/// Every one and two bytes, for the shortest queries.
pub(super) const SHORT_GRAMS: Field = Field::from_field_id(1);
pub(super) const WORDS: Field = Field::from_field_id(2);
pub(super) const KEYS: Field = Field::from_field_id(3);
pub(super) const COLUMNS: [&str; 6] = ["at", "id", "app", "kind", "audience", "length"];
const FIRST_COLUMN: u32 = 4;
/// Only sizes the first hash table; a segment's weight is what bounds memory.
const ARENA_HINT: usize = 15_000_000;

/// A term is text, so each byte stands as the character of its number.
pub(super) fn spell(gram: &[u8], term: &mut String) {
    term.clear();
    gram.iter().for_each(|&byte| term.push(char::from(byte)));
}

pub(super) fn audience_code(audience: Option<Audience>) -> u64 {
    audience.map_or(0, |audience| audience as u64 + 1)
}

pub(super) struct Builder {
    writer: SingleSegmentIndexWriter,
    directory: RamDirectory,
}

impl Builder {
    pub fn new() -> Result<Self> {
        let (mut schema, tokenizers) = (Schema::builder(), TokenizerManager::new());
        for (name, cut, record) in [
            ("trigrams", Cut::Trigrams, IndexRecordOption::WithFreqsAndPositions),
            ("short_grams", Cut::ShortGrams, IndexRecordOption::Basic),
            ("words", Cut::Words, IndexRecordOption::WithFreqs),
        ] {
            let indexing = TextFieldIndexing::default().set_tokenizer(name).set_index_option(record);
            schema.add_text_field(
                name,
                TextOptions::default().set_indexing_options(indexing.set_fieldnorms(false)),
            );
            tokenizers.register(name, Cutter { cut, token: Token::default(), seen: vec![0; 65_792 / 64] });
        }
        // tantivy looks this one up even for numbers.
        tokenizers.register("default", tantivy::tokenizer::RawTokenizer::default());
        schema.add_u64_field("keys", NumericOptions::default().set_indexed());
        COLUMNS.into_iter().for_each(|name| _ = schema.add_u64_field(name, FAST));
        let settings =
            IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
        let directory = RamDirectory::create();
        let index = Index::builder().schema(schema.build()).tokenizers(tokenizers).settings(settings);
        Ok(Self { writer: index.single_segment_index_writer(directory.clone(), ARENA_HINT)?, directory })
    }

    pub fn add(&mut self, entry: &Entry, Document { audience, text, kind, keys }: Document) -> Result<()> {
        let folded = fold::fold(&text);
        drop(text);
        let plain = fold::without_accents(&folded);
        let mut document = TantivyDocument::with_capacity(3 * folded.len() + 128);
        document.add_text(TRIGRAMS, &folded);
        document.add_text(SHORT_GRAMS, &folded);
        document.add_text(WORDS, &plain);
        keys.into_iter().for_each(|key| document.add_u64(KEYS, key.into()));
        let app = entry.app.map_or(0, |app| u64::from(app.0) + 1);
        let columns =
            [entry.copied_at as u64, entry.id, app, kind as u64, audience_code(audience), plain.len() as u64];
        for (field, value) in (FIRST_COLUMN..).zip(columns) {
            document.add_u64(Field::from_field_id(field), value);
        }
        drop(plain);
        drop(folded);
        Ok(self.writer.add_document(document)?)
    }

    pub fn finish(self) -> Result<Vec<(PathBuf, OwnedBytes)>> {
        let mut paths = self.writer.finalize()?.directory().list_managed_files();
        paths.insert("meta.json".into());
        let read = |path: PathBuf| {
            let file =
                self.directory.open_read(&path).or(Err(Error::Damaged("a new index file is missing")))?;
            Ok((path, file.read_bytes()?))
        };
        paths.into_iter().map(read).collect()
    }
}

#[derive(Clone, Copy)]
enum Cut {
    Trigrams,
    ShortGrams,
    Words,
}

#[derive(Clone)]
struct Cutter {
    cut: Cut,
    token: Token,
    /// One bit for each short gram, which a document needs to name only once.
    seen: Vec<u64>,
}

struct Tokens<'a> {
    cutter: &'a mut Cutter,
    text: &'a str,
    words: fold::Words<'a>,
    next: usize,
}

impl Tokenizer for Cutter {
    type TokenStream<'a> = Tokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Tokens<'a> {
        if matches!(self.cut, Cut::ShortGrams) {
            self.seen.fill(0);
        }
        Tokens { cutter: self, text, words: fold::words(text), next: 0 }
    }
}

impl TokenStream for Tokens<'_> {
    #[inline]
    fn advance(&mut self) -> bool {
        let (Cutter { cut, token, seen }, bytes) = (&mut *self.cutter, self.text.as_bytes());
        match cut {
            Cut::Trigrams => {
                let Some(gram) = bytes.get(self.next..self.next + 3) else { return false };
                spell(gram, &mut token.text);
                token.position = self.next;
                self.next += 1;
            }
            Cut::ShortGrams => loop {
                let (start, is_pair) = (self.next / 2, self.next % 2 == 1);
                let Some(gram) = bytes.get(start..=start + usize::from(is_pair)) else { return false };
                self.next += 1;
                let bit = if is_pair {
                    256 + usize::from(gram[0]) * 256 + usize::from(gram[1])
                } else {
                    gram[0].into()
                };
                if seen[bit / 64] >> (bit % 64) & 1 == 0 {
                    seen[bit / 64] |= 1 << (bit % 64);
                    spell(gram, &mut token.text);
                    token.position = 0;
                    break;
                }
            },
            Cut::Words => {
                let Some((_, word)) = self.words.next() else { return false };
                word.clone_into(&mut token.text);
                token.position = 0;
            }
        }
        true
    }

    fn token(&self) -> &Token {
        &self.cutter.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.cutter.token
    }
}
