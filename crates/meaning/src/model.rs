//! A model that is loaded: from a text to its vector.

use std::path::Path;

use cliplog_protocol::embedding::Manifest;
use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};

use crate::config::{Config, Pooling};
use crate::encoder::{Encoder, add};
use crate::error::{Error, Result};
use crate::files::{self, CONFIG, POOLING, TOKENIZER, WEIGHTS};
use crate::weights::Weights;

/// The time for a text grows with its tokens, and its start says most about it.
const TOKEN_LIMIT: usize = 256;
/// The tokenizer adds two tokens of its own.
const FEWEST_TOKENS: usize = 16;

pub(crate) struct Model<'f> {
    tokenizer: Tokenizer,
    options: EncodeOptions,
    encoder: Encoder<'f>,
    pooling: Pooling,
}

/// Loads the model in `folder` for the time of `work`.
pub(crate) fn with_model<T>(folder: &Path, manifest: &Manifest, work: impl FnOnce(&Model) -> T) -> Result<T> {
    let read = |file| files::read_checked(folder, manifest, file);
    let config = Config::parse(&read(CONFIG)?)?;
    let pooling = Pooling::parse(&read(POOLING)?)?;
    let tokenizer = tokenizers::from_bytes(files::without_bom(&read(TOKENIZER)?));
    let tokenizer = tokenizer.map_err(|error| Error::unusable(TOKENIZER, error))?;
    let weights = read(WEIGHTS)?;
    let encoder = Encoder::load(&Weights::parse(&weights)?, config)?;
    if tokenizer.get_vocab_size(true) > encoder.vocabulary_size() {
        return Err(Error::unusable(TOKENIZER, "it is of another model"));
    }
    let max_length = encoder.token_limit().min(TOKEN_LIMIT);
    if max_length < FEWEST_TOKENS {
        return Err(Error::unusable(WEIGHTS, "it has too few positions"));
    }
    let mut truncation = TruncationParams::default();
    truncation.max_length = max_length;
    // A copied `[SEP]` is text like any other.
    let options = EncodeOptions::default().with_encode_special_tokens(true);
    let options = options.without_padding().with_truncation(truncation);
    Ok(work(&Model { tokenizer, options, encoder, pooling }))
}

impl Model<'_> {
    /// Only its direction has a meaning.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let encodings = self.tokenizer.encode(text, &self.options).wait();
        // Its message could quote the text.
        let encodings = encodings.map_err(|_| Error::unusable(TOKENIZER, "it failed on a text"))?;
        let width = self.encoder.width();
        let mut vector = vec![0.0; width];
        let Some(encoding) = encodings.first().filter(|encoding| !encoding.is_empty()) else {
            return Ok(vector);
        };
        let pooled = match self.pooling {
            Pooling::FirstToken => 1,
            Pooling::Mean => encoding.len(),
        };
        for token in self.encoder.encode(encoding.ids(), pooled)?.chunks(width) {
            add(&mut vector, token);
        }
        if vector.iter().any(|number| !number.is_finite()) {
            return Err(Error::unusable(WEIGHTS, "it gives numbers that are not finite"));
        }
        Ok(vector)
    }
}
