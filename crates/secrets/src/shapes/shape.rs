//! One kind of credential, and what a match of it must pass.

use std::ops::Range;

use regex::bytes::Regex;

use crate::regexes::{LazyRegex, compile};
use crate::values::{is_blanked, is_long_hex, is_placeholder, looks_generated, start_of};

pub(super) struct Shape {
    pub name: &'static str,
    /// Parted by spaces. A text that has none of them is not searched for this shape.
    pub clues: &'static str,
    pattern: &'static str,
    /// Made up. `<a8>` stands for 8 letters and digits, `<h8>` for hex digits, `<l8>` for small letters and
    /// digits, `<u8>` for capitals and digits, `<w8>` for small letters and `<d8>` for digits, so that secret
    /// scanners pass this by.
    #[cfg_attr(not(test), expect(dead_code))]
    pub sample: &'static str,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// A clue is its prefix. The pattern and the sample are what follows.
    Token,
    /// The same, where ordinary text has the prefix too, so that the rest must look random.
    AmbiguousToken,
    /// The pattern is whole, and its first group that matches is the credential.
    Surrounded,
}

type Text = &'static str;

pub(super) const fn token(name: Text, prefixes: Text, pattern: Text, sample: Text) -> Shape {
    Shape { name, clues: prefixes, pattern, sample, form: Form::Token }
}

pub(super) const fn ambiguous(name: Text, prefixes: Text, pattern: Text, sample: Text) -> Shape {
    Shape { name, clues: prefixes, pattern, sample, form: Form::AmbiguousToken }
}

pub(super) const fn surrounded(name: Text, clues: Text, pattern: Text, sample: Text) -> Shape {
    Shape { name, clues, pattern, sample, form: Form::Surrounded }
}

impl Shape {
    pub fn compile(&self) -> Regex {
        if self.form == Form::Surrounded {
            return compile(self.pattern);
        }
        let prefixes = Vec::from_iter(self.clues.split(' ').map(regex::escape));
        // A token that is longer than its maker's are today is masked whole.
        compile(&format!("(?:{})(?:{})[[:alnum:]]*", prefixes.join("|"), self.pattern))
    }

    /// Whether what the pattern matched is a credential.
    pub fn accepts(&self, text: &str, span: Range<usize>) -> bool {
        let matched = &text[span.clone()];
        if self.form == Form::Surrounded {
            return !is_placeholder(matched) && !is_port_mapping(matched);
        }
        let prefix = self.clues.split(' ').find(|prefix| matched.starts_with(prefix)).unwrap_or_default();
        let body = start_of(&matched[prefix.len()..]);
        let stands_alone = starts_a_word(&text.as_bytes()[..span.start]);
        if self.form == Form::AmbiguousToken {
            return stands_alone && (looks_generated(body) || is_long_hex(body));
        }
        (stands_alone || is_unmistakable(prefix)) && !is_blanked(body) && !is_made_of_words(body)
    }
}

/// `-p` publishes a port in `docker run --name mysql -p3306:3306`.
fn is_port_mapping(value: &str) -> bool {
    value.contains(':') && value.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte))
}

/// Such a prefix is neither the end of a word nor likely in Base64, so it may be joined to what is before it.
fn is_unmistakable(prefix: &str) -> bool {
    let has_punctuation = !prefix.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_from_base64_json = prefix.starts_with("eyJ");
    (prefix.len() >= 4 && has_punctuation) || prefix.len() >= 6 || is_from_base64_json || prefix == "AIza"
}

/// An escape such as `\n`, `%20` or a terminal's colour ends in a letter or digit, and is still a gap.
fn starts_a_word(before: &[u8]) -> bool {
    static ESCAPE: LazyRegex =
        LazyRegex::new(|| compile(r"(?:\\[a-z]|(?:\\u00|\\x|%|=)[[:xdigit:]]{2}|\[[0-9;]*m)$"));
    let is_after_word = before.last().is_some_and(u8::is_ascii_alphanumeric);
    !is_after_word || ESCAPE.get().is_match(&before[before.len().saturating_sub(16)..])
}

/// As in `sk-proj-your-key-goes-here`, and in a name that only starts like a token.
fn is_made_of_words(body: &str) -> bool {
    let is_word = |part: &str| {
        let is_all = |is_of_class: fn(&u8) -> bool| part.as_bytes().iter().all(is_of_class);
        let is_short_number = part.len() <= 2 && is_all(u8::is_ascii_digit);
        is_short_number
            || (part.len() <= 14 && (is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase)))
    };
    body.contains(['-', '_', '.']) && body.split(['-', '_', '.']).all(is_word)
}
