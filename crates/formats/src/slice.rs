//! Parts of values that are too long for one reply.

use std::ops::Range;

/// At most `limit` bytes from `offset`, within a value of `len` bytes.
pub fn byte_slice(len: usize, offset: usize, limit: usize) -> Range<usize> {
    offset.min(len)..offset.saturating_add(limit).min(len)
}

/// As [`byte_slice`], less any split character at either end. `limit` must be 4 or more.
pub fn text_slice(utf8: &[u8], offset: usize, limit: usize) -> Range<usize> {
    let is_continuation = |at: usize| utf8.get(at).is_some_and(|byte| byte & 0xC0 == 0x80);
    let Range { mut start, mut end } = byte_slice(utf8.len(), offset, limit);
    while is_continuation(start) {
        start += 1;
    }
    while end > start && is_continuation(end) {
        end -= 1;
    }
    start..end.max(start)
}

/// A run of characters from a text.
#[derive(Debug, PartialEq, Eq)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    /// The characters before it.
    pub offset: usize,
    /// The characters in the whole text.
    pub length: usize,
    /// Where the next excerpt starts, unless this one reaches the end.
    pub next_offset: Option<usize>,
}

impl Excerpt<'_> {
    pub fn is_cut(&self) -> bool {
        self.offset > 0 || self.next_offset.is_some()
    }
}

/// At most `limit` characters of `text`, from character `offset`.
pub fn excerpt(text: &str, offset: usize, limit: usize) -> Excerpt<'_> {
    let length = text.chars().count();
    let Range { start, end } = byte_slice(length, offset, limit);
    let bytes_of_first = |text: &str, count: usize| {
        let mut rest = text.chars();
        if count > 0 {
            rest.nth(count - 1);
        }
        text.len() - rest.as_str().len()
    };
    let rest = &text[bytes_of_first(text, start)..];
    let text = &rest[..bytes_of_first(rest, end - start)];
    Excerpt { text, offset: start, length, next_offset: (end < length).then_some(end) }
}
