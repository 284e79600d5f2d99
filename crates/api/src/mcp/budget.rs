//! How much copied text one result may carry.

use std::num::NonZeroUsize;

/// A number of characters. Each text that is put in takes its share.
#[derive(Clone, Copy)]
pub(crate) struct Budget(usize);

impl Budget {
    pub const UNLIMITED: Self = Self(usize::MAX);

    pub fn of(max_chars: Option<NonZeroUsize>) -> Self {
        max_chars.map_or(Self::UNLIMITED, |most| Self(most.get()))
    }

    pub fn is_limited(self) -> bool {
        self.0 < usize::MAX
    }

    pub fn left(self) -> usize {
        self.0
    }

    /// How many bytes of the start of a text it has room for.
    pub fn bytes_of(self, text: &[u8]) -> usize {
        if text.len() <= self.0 {
            return text.len();
        }
        let is_continuation = |byte: u8| byte & 0xC0 == 0x80;
        let mut character_starts = (0..text.len()).filter(|&at| !is_continuation(text[at]));
        character_starts.nth(self.0).unwrap_or(text.len())
    }

    /// Cuts a text to what is left, and says whether that took anything off.
    pub fn spend_on(&mut self, text: &mut String) -> bool {
        let whole = text.len();
        text.truncate(self.bytes_of(text.as_bytes()));
        self.0 -= text.chars().count();
        text.len() < whole
    }
}
