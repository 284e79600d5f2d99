//! The forms in which texts are compared.

use std::borrow::Cow;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// Longer words are compared by this many bytes.
const WORD_LIMIT: usize = 48;

/// Cuts a text into ASCII runs and other runs. The character before another run belongs to it,
/// since an accent may follow.
fn runs(mut rest: &str) -> impl Iterator<Item = (&str, bool)> {
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let chunked = bytes.chunks(64).take_while(|chunk| chunk.is_ascii()).map(<[u8]>::len).sum::<usize>();
        let ascii = chunked + bytes[chunked..].iter().take_while(|byte| byte.is_ascii()).count();
        let (len, is_ascii) = match ascii {
            _ if rest.is_empty() => return None,
            _ if ascii == rest.len() => (ascii, true),
            0 | 1 => (ascii + bytes[ascii..].iter().take_while(|byte| !byte.is_ascii()).count(), false),
            _ => (ascii - 1, true),
        };
        let (run, after) = rest.split_at(len);
        rest = after;
        Some((run, is_ascii))
    })
}

/// Removes differences of case and of Unicode composition.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for (run, is_ascii) in runs(text) {
        if is_ascii { folded.push_str(run) } else { folded.extend(run.nfd().default_case_fold().nfc()) }
    }
    folded.make_ascii_lowercase();
    folded
}

pub fn without_accents(folded: &str) -> Cow<'_, str> {
    if folded.is_ascii() {
        return folded.into();
    }
    let mut plain = String::with_capacity(folded.len());
    for (run, is_ascii) in runs(folded) {
        let bare = || run.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc();
        if is_ascii { plain.push_str(run) } else { plain.extend(bare()) }
    }
    plain.into()
}

/// The byte of `text` that became byte `target` of `transform(text)`.
pub(crate) fn trace_back(text: &str, mut target: usize, transform: impl Fn(&str) -> String) -> usize {
    let mut at = 0;
    for (run, is_ascii) in runs(text) {
        let len = if is_ascii { run.len() } else { transform(run).len() };
        if target < len {
            let within_run = if is_ascii { target } else { trace_grapheme(run, target, &transform) };
            return at + within_run;
        }
        at += run.len();
        target -= len;
    }
    text.len()
}

/// The start of the grapheme of `run` that became byte `target` of `transform(run)`.
fn trace_grapheme(run: &str, mut target: usize, transform: impl Fn(&str) -> String) -> usize {
    for (start, grapheme) in run.grapheme_indices(true) {
        let len = transform(grapheme).len();
        if target < len {
            return start;
        }
        target -= len;
    }
    0
}

/// Runs of letters and digits, with their offsets. In scripts without spaces each character is a word.
pub fn words(text: &str) -> WordIter<'_> {
    WordIter { text, at: 0 }
}

pub struct WordIter<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for WordIter<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        let stands_alone =
            |c| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}');
        let (skipped, first) = self.text[self.at..].char_indices().find(|(_, c)| c.is_alphanumeric())?;
        let start = self.at + skipped;
        let rest = &self.text[start..];
        let ends_word = |c: char| !c.is_alphanumeric() || stands_alone(c);
        let len =
            if stands_alone(first) { first.len_utf8() } else { rest.find(ends_word).unwrap_or(rest.len()) };
        self.at = start + len;
        Some((start, &rest[..rest.floor_char_boundary(len.min(WORD_LIMIT))]))
    }
}
