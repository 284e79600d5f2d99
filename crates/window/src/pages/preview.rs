//! A text of any length, of which only the part in sight is laid out.

use std::ops::Range;

use cliplog_chooser::Highlighted;
use cliplog_chooser::text::block;
use cliplog_protocol::Pattern;
use cliplog_protocol::model::{EntryId, Summary};

/// A longer line is laid out in several pieces.
const PIECE_LIMIT: usize = 1500;

#[derive(Default)]
pub struct Preview {
    entry: Option<EntryId>,
    text: String,
    query: String,
    pub pieces: Vec<Range<usize>>,
    /// The first piece in sight, and how much of it is above the edge.
    pub top: usize,
    pub shift: f64,
    /// The next frame scrolls to the first match in the top piece.
    pub seeks_match: bool,
    pub is_code: bool,
}

impl Preview {
    /// It stays where it is scrolled to while the text and the query are the same.
    pub fn show(&mut self, entry: &Summary, query: &str, pattern: &Pattern) {
        if self.entry == Some(entry.id) && self.query == query && self.text == entry.text {
            return;
        }
        let text = entry.text.clone();
        let pieces = pieces_of(&text);
        let match_start = pattern.find(&text).map_or(0, |found| found.start);
        let top = pieces.partition_point(|piece| piece.start <= match_start).saturating_sub(1);
        let is_indented = |line: &str| line.starts_with(' ') || line.contains('\t');
        let is_code = text.lines().take(100).skip(1).any(is_indented);
        let query = query.to_owned();
        *self =
            Self { entry: Some(entry.id), text, query, pieces, top, shift: 0.0, seeks_match: true, is_code };
    }

    pub fn piece(&self, number: usize, pattern: &Pattern) -> Highlighted {
        let show = |run: &str, shown: &mut String| shown.push_str(&block(run).replace('\t', "    "));
        Highlighted::new(&self.text[self.pieces[number].clone()], pattern, show)
    }

    pub fn scroll(&mut self, by: f64) {
        self.shift += by;
    }
}

fn pieces_of(text: &str) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let mut rest = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
        let mut start = line_start;
        while rest.len() > PIECE_LIMIT {
            let most = rest.floor_char_boundary(PIECE_LIMIT);
            let length =
                rest[..most].rfind(' ').filter(|&space| space > most / 2).map_or(most, |space| space + 1);
            pieces.push(start..start + length);
            start += length;
            rest = &rest[length..];
        }
        pieces.push(start..start + rest.len());
        line_start += line.len();
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_are_all_of_the_text_but_its_line_ends() {
        let text = format!("a\r\n\n{}\n{}", "語".repeat(2000), "word ".repeat(900));
        let pieces = pieces_of(&text);
        assert!(pieces.iter().all(|piece| piece.len() <= PIECE_LIMIT));
        assert_eq!(
            String::from_iter(pieces.into_iter().map(|piece| &text[piece])),
            text.replace(['\r', '\n'], "")
        );
    }
}
