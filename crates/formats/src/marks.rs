//! Spelling in plain characters what a page shows by position or by a line.

const ON_THE_LINE: &str = "0123456789+-−=()";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎";
/// These mean the same on the line.
const SUFFIXES: [&str; 4] = ["st", "nd", "rd", "th"];
const SIGNS: &str = "™®©℠†‡*°′″ ";

pub(crate) const STRIKE: &str = "~~";

/// Superscript or subscript.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shift {
    Raised,
    Lowered,
}

/// How a raised or lowered text is written.
pub(crate) enum Spelling {
    Unchanged,
    /// In Unicode's own small digits and signs.
    Small,
    /// After `^` or `_`. It needs brackets only where a letter or a digit follows.
    Word,
    Bracketed,
}

impl Shift {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Raised => "^",
            Self::Lowered => "_",
        }
    }

    /// `before` is the character on the line that the text follows.
    pub fn spelling(self, before: Option<char>, text: &str) -> Spelling {
        let text = text.trim();
        let is_ordinal = before.is_some_and(|c| c.is_ascii_digit()) && SUFFIXES.contains(&text);
        let is_note = text.starts_with('[') && text.ends_with(']');
        let is_sign = text.chars().all(|c| SIGNS.contains(c));
        if text.is_empty() || (self == Self::Raised && (is_ordinal || is_note || is_sign)) {
            Spelling::Unchanged
        } else if text.chars().all(|c| ON_THE_LINE.contains(c)) {
            Spelling::Small
        } else if text.chars().all(|c| c.is_alphabetic() || c.is_ascii_digit()) {
            Spelling::Word
        } else {
            Spelling::Bracketed
        }
    }

    pub fn small(self, text: &str) -> String {
        let small = if self == Self::Raised { RAISED } else { LOWERED };
        let of = |c: char| ON_THE_LINE.chars().zip(small.chars()).find(|&(plain, _)| plain == c);
        text.chars().map(|c| of(c).map_or(c, |(_, small)| small)).collect()
    }

    /// For a text whose neighbours are both known.
    pub fn spell(self, before: Option<char>, text: &str, after: Option<char>) -> String {
        let runs_on = !text.ends_with(char::is_whitespace) && after.is_some_and(char::is_alphanumeric);
        match self.spelling(before, text) {
            Spelling::Unchanged => text.to_owned(),
            Spelling::Small => self.small(text),
            Spelling::Word if !runs_on => wrap(text, self.sign(), ""),
            Spelling::Word | Spelling::Bracketed => wrap(text, &format!("{}(", self.sign()), ")"),
        }
    }
}

/// Marks must touch their text, so the spaces around it stay outside.
pub(crate) fn wrap(text: &str, open: &str, close: &str) -> String {
    let core = text.trim();
    if core.is_empty() {
        return text.to_owned();
    }
    let before = &text[..text.len() - text.trim_start().len()];
    let after = &text[text.trim_end().len()..];
    [before, open, core, close, after].concat()
}
