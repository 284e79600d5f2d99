//! Long texts are searched and indexed piece by piece, so that memory does not grow with them.

pub const PIECE_SIZE: usize = 2 << 20;
/// More than the longest query can match.
const OVERLAP: usize = 16 << 10;
/// How far on to look for the end of a word.
const REACH: usize = 4 << 10;

pub struct Piece<'t> {
    /// Its first byte in the whole text.
    pub start: usize,
    pub text: &'t str,
    /// With the start of the next piece, so that it holds every match that begins in it.
    pub with_overlap: &'t str,
}

/// The first place from `least` on where a cut splits no word, where one is near.
fn cut(text: &str, least: usize) -> usize {
    let least = text.ceil_char_boundary(least);
    let near = &text[least..text.ceil_char_boundary(least + REACH)];
    let is_between_words = |c: char| c.is_whitespace() || c.is_ascii_punctuation();
    least + near.find(is_between_words).unwrap_or(0)
}

/// A text of up to [`PIECE_SIZE`] is one piece, and an empty one has none.
pub fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let end = cut(text, start + PIECE_SIZE);
        let with_overlap = &text[start..cut(text, end + OVERLAP)];
        let piece = Piece { start, text: &text[start..end], with_overlap };
        start = end;
        (!piece.text.is_empty()).then_some(piece)
    })
}
