//! Full-text matching and its ranking.
//!
//! A score comes from one text and the query alone. Weighing words by their rarity would let
//! entries that a searcher cannot see move the ones that it can.

use std::ops::Range;
use std::sync::LazyLock;

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};

use crate::fold::{self, fold, trace_back, without_accents};
use crate::pieces::{Piece, pieces};

/// Shorter words are one typo from too many others.
const SHORTEST_WITH_TYPO: usize = 4;
const TYPICAL_LENGTH: f32 = 200.0;
pub(crate) const EXACT_WEIGHT: u32 = 4;

/// The words of a query, all of which a text must hold.
pub struct Words {
    exact: Vec<Word>,
    with_typos: Vec<Word>,
}

/// One word of a query, as an automaton over bytes, so that an index can walk its terms with it.
pub struct Word {
    text: String,
    automaton: DFA,
}

/// Folded and without accents, which is how words are compared.
pub(crate) fn plain(text: &str) -> String {
    without_accents(&fold(text)).into_owned()
}

impl Word {
    fn new(text: &str, is_last: bool, allows_typo: bool) -> Self {
        static BUILDERS: LazyLock<[LevenshteinAutomatonBuilder; 2]> =
            LazyLock::new(|| [0, 1].map(|typos| LevenshteinAutomatonBuilder::new(typos, true)));
        let may_have_typo = allows_typo && text.chars().count() >= SHORTEST_WITH_TYPO;
        let builder = &BUILDERS[usize::from(may_have_typo)];
        let automaton = if is_last { builder.build_prefix_dfa(text) } else { builder.build_dfa(text) };
        Self { text: text.to_owned(), automaton }
    }

    /// How much a word of a text counts for this one: most if whole, less as a prefix, least with a typo.
    pub fn weight(&self, word: &[u8]) -> u32 {
        match self.automaton.eval(word) {
            _ if word == self.text.as_bytes() => EXACT_WEIGHT,
            Distance::Exact(0) => 2,
            Distance::Exact(_) => 1,
            Distance::AtLeast(_) => 0,
        }
    }

    pub fn first_state(&self) -> u32 {
        self.automaton.initial_state()
    }

    pub fn next_state(&self, state: u32, byte: u8) -> u32 {
        self.automaton.transition(state, byte)
    }

    pub fn matches_in(&self, state: u32) -> bool {
        matches!(self.automaton.distance(state), Distance::Exact(_))
    }

    pub fn can_match_from(&self, state: u32) -> bool {
        state != SINK_STATE
    }
}

/// BM25's term for one word, from its weighted count and the text's length in bytes. It is in millionths.
pub fn word_score(count: u32, length: usize) -> u32 {
    let count = count as f32 / EXACT_WEIGHT as f32;
    let length_penalty = 0.25 + 0.75 * length as f32 / TYPICAL_LENGTH;
    (count / (count + 1.2 * length_penalty) * 1e6) as u32
}

impl Words {
    pub fn new(query: &str) -> Option<Self> {
        let query = plain(query);
        let words = Vec::from_iter(fold::words(&query).map(|(_, word)| word));
        let last = words.len().checked_sub(1)?;
        let build =
            |typos| words.iter().enumerate().map(|(at, word)| Word::new(word, at == last, typos)).collect();
        Some(Self { exact: build(false), with_typos: build(true) })
    }

    pub fn list(&self, with_typos: bool) -> &[Word] {
        if with_typos { &self.with_typos } else { &self.exact }
    }

    /// The same score that the index gives, or `None` where a word is missing.
    pub fn score(&self, text: &str, with_typos: bool) -> Option<u32> {
        let words = self.list(with_typos);
        let mut counts = vec![0; words.len()];
        let length = for_each_word(text, |found| {
            for (word, count) in words.iter().zip(&mut counts) {
                *count += word.weight(found.as_bytes());
            }
        });
        counts.into_iter().map(|count| (count > 0).then(|| word_score(count, length))).sum()
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let first = |words: &[Word]| {
            let is_wanted = |found: &str| words.iter().any(|word| word.weight(found.as_bytes()) > 0);
            find_word(text, is_wanted)
        };
        first(&self.exact).or_else(|| first(&self.with_typos))
    }
}

/// Visits each word of a text as [`plain`] makes it, and returns the length that scores go by.
pub(crate) fn for_each_word(text: &str, mut visit: impl FnMut(&str)) -> usize {
    let mut length = 0;
    for piece in pieces(text) {
        let folded = plain(piece.text);
        length += folded.len();
        for (_, word) in fold::words(&folded) {
            visit(word);
        }
    }
    length
}

/// The bytes of the first word that is wanted.
pub(crate) fn find_word(text: &str, is_wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    pieces(text).find_map(|piece| find_word_in_piece(&piece, &is_wanted))
}

fn find_word_in_piece(piece: &Piece, is_wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    let folded = plain(piece.text);
    let (start, found) = fold::words(&folded).find(|(_, found)| is_wanted(found))?;
    let in_text = |at| piece.start + trace_back(piece.text, at, plain);
    Some(in_text(start)..in_text(start + found.len()))
}
