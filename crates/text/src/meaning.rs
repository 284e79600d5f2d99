//! A query by meaning: any of its words in any form, and its vector where there is a model.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};

use crate::fold;
use crate::vector::Probe;
use crate::words::{EXACT_WEIGHT, find_word, for_each_word, plain, word_score};

/// Each word is looked up in every segment.
const STEM_LIMIT: usize = 64;
/// No ending that the stemmer takes off is longer.
const LONGEST_ENDING: usize = 12;
/// A model reads no more than this of a text.
const PASSAGE_SIZE: usize = 2 << 10;
/// They fill descriptions, and are so rare in code that they would score highly there.
const STOP_WORDS: [&str; 40] = [
    "a", "about", "an", "and", "are", "as", "at", "be", "been", "by", "did", "for", "from", "had", "has",
    "have", "how", "i", "in", "into", "is", "it", "its", "me", "my", "of", "on", "or", "s", "that", "the",
    "their", "these", "this", "those", "to", "was", "what", "which", "with",
];

pub struct Meaning {
    pub stems: Vec<Stem>,
    /// With the edition of its model.
    pub vector: Option<(u64, Probe)>,
}

/// One word of a query, which stands for all its forms.
#[derive(PartialEq)]
pub struct Stem {
    stem: String,
    /// Every form begins with this, so that an index can walk its terms from there.
    start: String,
}

/// The part of a text that its vector is made from.
pub fn passage(text: &str) -> &str {
    let text = text.trim_start();
    text[..text.floor_char_boundary(PASSAGE_SIZE)].trim_end()
}

fn stem_of(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

impl Stem {
    fn new(word: &str) -> Self {
        let stem = stem_of(word);
        // The stemmer may have put these letters in place of others.
        let certain = stem.strip_suffix(['e', 'i']).filter(|rest| rest.len() > 1).unwrap_or(&stem);
        let shared = certain.chars().zip(word.chars()).take_while(|(ours, theirs)| ours == theirs);
        let start = shared.map(|(letter, _)| letter).collect();
        Self { stem, start }
    }

    pub fn start(&self) -> &str {
        &self.start
    }

    /// Whether a word can be one of its forms without being the start itself.
    pub fn has_longer_forms(&self) -> bool {
        self.stem.len() > 1
    }

    pub fn has_form(&self, word: &str) -> bool {
        let longest = self.stem.len() + if self.has_longer_forms() { LONGEST_ENDING } else { 0 };
        let may_be_one = word.starts_with(&self.start) && word.len() <= longest;
        may_be_one && (self.has_longer_forms() || word == self.start) && stem_of(word) == self.stem
    }
}

/// BM25's term for a stem, from how often a text of `length` bytes holds it. It is under one.
pub fn stem_score(count: u32, length: usize) -> f32 {
    word_score(count.saturating_mul(EXACT_WEIGHT), length) as f32 / 1e6
}

impl Meaning {
    /// `None` where the query has no word.
    pub fn new(query: &str) -> Option<Self> {
        let query = plain(query);
        let mut words = Vec::from_iter(fold::words(&query).map(|(_, word)| word));
        let is_significant = |word: &&str| !STOP_WORDS.contains(word);
        if words.iter().any(is_significant) {
            words.retain(is_significant);
        }
        let mut stems: Vec<Stem> = Vec::new();
        for stem in words.into_iter().map(Stem::new) {
            if stems.len() < STEM_LIMIT && !stems.contains(&stem) {
                stems.push(stem);
            }
        }
        (!stems.is_empty()).then_some(Self { stems, vector: None })
    }

    /// How often a text holds each stem, and its length. The index gives the same.
    pub fn count(&self, text: &str) -> (Vec<u32>, usize) {
        let mut counts = vec![0; self.stems.len()];
        let length = for_each_word(text, |word| {
            for (stem, count) in self.stems.iter().zip(&mut counts) {
                *count += u32::from(stem.has_form(word));
            }
        });
        (counts, length)
    }

    /// The first form of any of its words.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let is_wanted = |word: &str| self.stems.iter().any(|stem| stem.has_form(word));
        find_word(text, is_wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_finds_its_forms_and_no_others() {
        let finds = |query: &str, text: &str| Meaning::new(query).unwrap().find(text).is_some();
        for forms in [
            ["unpacks", "Unpacking", "UNPACKED"],
            ["directory", "directories", "directory's"],
            ["hope", "hoping", "hopes"],
            ["use", "using", "used"],
            ["try", "tries", "trying"],
            ["café", "cafes", "CAFÉ"],
        ] {
            for (query, text) in forms.iter().flat_map(|query| forms.map(|text| (query, text))) {
                assert!(finds(query, text), "{query} {text}");
            }
        }
        for word in ["dying", "skies", "x", "e", "i", "ies", "世", "2026", "ties", "привет"] {
            assert!(finds(word, word), "{word}");
        }
        assert!(!finds("tar", "target") && !finds("x", "xs") && !finds("the tar", "the end"));
        assert!(finds("to be", "or not to") && Meaning::new("::").is_none());
    }
}
