//! A text with the matches of a search in it, and an entry as one such line.

use std::ops::Range;

use cliplog_protocol::Pattern;
use cliplog_protocol::model::Summary;

use crate::text::{is_cut_at_end, one_line, visible};

/// A text that is ready to be drawn, with the bytes of its matches.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Highlighted {
    pub text: String,
    pub matches: Vec<Range<usize>>,
}

impl Highlighted {
    /// `show` makes each run of `text` harmless.
    pub fn new(text: &str, pattern: &Pattern, mut show: impl FnMut(&str, &mut String)) -> Self {
        let mut highlighted = Self::default();
        let mut done = 0;
        for found in pattern.find_all(text) {
            show(&text[done..found.start], &mut highlighted.text);
            let start = highlighted.text.len();
            show(&text[found.clone()], &mut highlighted.text);
            highlighted.matches.push(start..highlighted.text.len());
            done = found.end;
        }
        show(&text[done..], &mut highlighted.text);
        highlighted
    }

    /// An entry in one line of at most `length` characters. Unless all of it `fits` the room that it is
    /// drawn in, the start is cut where more than about `lead` characters stand before the first match.
    pub fn row(
        entry: &Summary,
        pattern: &Pattern,
        lead: usize,
        length: usize,
        fits: impl FnOnce(&str) -> bool,
    ) -> Self {
        let is_blank = entry.text.trim().is_empty();
        let text = if is_blank { &entry.text } else { entry.text.trim() };
        let start = start_near_match(text, pattern, lead);
        if start > 0 && text.chars().nth(length).is_none() {
            let whole = Self::row_from(entry, text, pattern, 0, length);
            if fits(&whole.text) {
                return whole;
            }
        }
        Self::row_from(entry, text, pattern, start, length)
    }

    /// `text` is the entry's, and `start` one of its bytes.
    fn row_from(entry: &Summary, text: &str, pattern: &Pattern, start: usize, length: usize) -> Self {
        let is_blank = text.trim().is_empty();
        let end = text[start..].char_indices().nth(length).map_or(text.len(), |(at, _)| start + at);
        let is_cut_at_start = start > 0 || entry.text_offset.is_some();
        let mut row = Self::new(&text[start..end], pattern, |run, line| {
            if line.is_empty() && is_cut_at_start {
                line.push('…');
            }
            if is_blank { line.push_str(&one_line(run).replace(' ', "·")) } else { squeeze(run, line) }
        });
        if end < text.len() || is_cut_at_end(entry) {
            row.text.push('…');
        }
        row
    }

    /// Each run, with whether it is a match.
    pub fn runs(&self) -> Vec<(&str, bool)> {
        let mut runs = Vec::new();
        let mut done = 0;
        for found in &self.matches {
            runs.push((&self.text[done..found.start], false));
            runs.push((&self.text[found.clone()], true));
            done = found.end;
        }
        runs.push((&self.text[done..], false));
        runs
    }
}

impl From<&str> for Highlighted {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), matches: Vec::new() }
    }
}

/// Indentation and blank lines would fill a row with nothing.
fn squeeze(run: &str, line: &mut String) {
    for c in run.chars() {
        match c {
            '\r' => {}
            '\n' if line.ends_with("↵ ") => {}
            '\n' => line.push_str(if line.ends_with(' ') { "↵ " } else { " ↵ " }),
            ' ' | '\t' if line.ends_with(' ') => {}
            '\t' => line.push(' '),
            _ => line.push(visible(c)),
        }
    }
}

/// The start of the text, or else half of `lead` before a first match that is further in than `lead`.
fn start_near_match(text: &str, pattern: &Pattern, lead: usize) -> usize {
    let match_start = pattern.find(text).map_or(0, |found| found.start);
    let mut before_match = text[..match_start].char_indices().rev();
    let Some((halfway, _)) = before_match.nth(lead / 2) else { return 0 };
    let is_far_in = before_match.nth(lead / 2).is_some();
    if is_far_in { halfway } else { 0 }
}

#[cfg(test)]
mod tests {
    use cliplog_formats::Kind;
    use cliplog_protocol::model::Search;

    use super::*;

    const TEXT: &str = "one two three four five needle";

    fn row(length: usize, room: usize) -> Highlighted {
        let entry = Summary {
            id: 1,
            kind: Kind::Text,
            text: TEXT.into(),
            length: TEXT.len(),
            truncated: false,
            text_offset: None,
            copied_at: jiff::Timestamp::UNIX_EPOCH,
            app: None,
            source_url: None,
            device: None,
            pinned: false,
            name: None,
            current: false,
            hidden: false,
            allowed: false,
            masked: false,
        };
        let pattern = Search { query: Some("needle".into()), ..Search::default() }.pattern().unwrap();
        Highlighted::row(&entry, &pattern, 8, length, |line| line.chars().count() <= room)
    }

    #[test]
    fn a_row_that_fits_keeps_its_start() {
        let runs = [("one two three four five ", false), ("needle", true), ("", false)];
        assert_eq!(row(100, TEXT.len()).runs(), runs);
    }

    #[test]
    fn a_row_that_is_too_wide_or_too_long_starts_near_its_match() {
        assert_eq!(row(100, TEXT.len() - 1).text, "…five needle");
        assert_eq!(row(20, 100).text, "…five needle");
    }
}
