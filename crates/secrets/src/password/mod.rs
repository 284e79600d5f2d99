//! Whether a text is nothing but what looks like a generated password.

mod features;

mod forms;

use std::ops::RangeInclusive;

pub use features::{FEATURE_COUNT, for_each_feature};

const LENGTHS: RangeInclusive<usize> = 12..=256;

/// One signed byte for each feature. `scripts/password-model train` makes them.
static WEIGHTS: &[u8; FEATURE_COUNT] = include_bytes!("weights.bin");

/// Space around it does not count, since many programs copy a line's end too.
pub fn is_possible_password(text: &str) -> bool {
    let word = text.trim();
    is_for_the_model(word) && (forms::is_apple_password(word) || model_says_generated(word))
}

/// Whether a word could be a password by its length and form, so that the model has to decide.
pub fn is_for_the_model(word: &str) -> bool {
    LENGTHS.contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_graphic())
        && !forms::is_something_else(word)
}

pub(crate) fn model_says_generated(word: &str) -> bool {
    let mut score = 0;
    for_each_feature(word.as_bytes(), |feature| score += i32::from(WEIGHTS[feature].cast_signed()));
    score > 0
}
