//! Masking credentials: those that cliplog knows, and those of the user's own patterns.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use cliplog_formats::Content;
use cliplog_secrets::{self as secrets, is_possible_password};
use regex::bytes::Regex;

use crate::hashing::first_u64;
use crate::settings::UserPattern;

pub(super) const MASK_START: &str = "[secret: ";
const POSSIBLE_PASSWORD: &str = "[secret: possible-password]";

pub(crate) struct Credentials {
    is_on: bool,
    own: BTreeMap<String, UserPattern>,
    /// Changes whenever a text could be masked differently.
    pub edition: u64,
}

impl Credentials {
    pub fn new(is_on: bool, own: &BTreeMap<String, UserPattern>) -> Self {
        let patterns = Vec::from_iter(own.iter().map(|(name, pattern)| (name, pattern.0.as_str())));
        let in_force = is_on.then_some((secrets::EDITION, patterns));
        let edition = first_u64(blake3::hash(format!("{in_force:?}").as_bytes()));
        Self { is_on, own: own.clone(), edition }
    }

    /// Whether a name or a message holds one. Neither is a password, however odd it looks.
    pub fn are_in_name(&self, name: &str) -> bool {
        self.is_on && self.spans(name).next().is_some()
    }

    /// Whether any text format of a copy holds one, or may be a password.
    pub fn are_in_content(&self, content: &Content) -> bool {
        self.is_on && self.detects_in_content(content)
    }

    /// Whether one is in the text that was recognised in an image.
    pub fn are_in_recognised(&self, text: &str) -> bool {
        self.is_on && self.detects_in_recognised(text)
    }

    /// As [`Self::are_in_content`], even where masking is off.
    pub fn detects_in_content(&self, content: &Content) -> bool {
        let mut texts = content.iter().filter_map(|value| value.decode().ok());
        if texts.any(|text| self.detects(&text)) {
            return true;
        }
        // Markup can spell a credential with tags or entities in it.
        matches!(content.text(), Cow::Owned(derived) if self.detects(&derived))
    }

    /// As [`Self::are_in_recognised`], even where masking is off.
    pub fn detects_in_recognised(&self, text: &str) -> bool {
        self.detects(text) || self.without_stray_spaces(text).is_some()
    }

    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.is_only_a_guess(text) { POSSIBLE_PASSWORD.into() } else { self.mask_name(text) }
    }

    /// Whether it is masked for looking like a password, and so only while it stands alone.
    pub fn is_only_a_guess(&self, text: &str) -> bool {
        // A user's pattern may match a part of a password by chance.
        let is_whole = |(span, _): (Range<usize>, &str)| span.len() >= text.trim().len();
        self.is_on
            && is_possible_password(text)
            && secrets::find(text).next().is_none()
            && !self.own_spans(text).any(is_whole)
    }

    /// Masks what [`Self::are_in_name`] finds.
    pub fn mask_name<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut spans = if self.is_on { Vec::from_iter(self.spans(text)) } else { Vec::new() };
        if spans.is_empty() {
            return text.into();
        }
        // Of two that start together, the longer gives the name.
        spans.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let mut masked = String::new();
        let mut done = 0;
        for (span, name) in spans {
            if span.start >= done {
                masked.extend([&text[done..span.start], MASK_START, name, "]"]);
            }
            done = done.max(span.end);
        }
        (masked + &text[done..]).into()
    }

    pub fn mask_recognised<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let masked = self.mask(text);
        if !self.is_on {
            return masked;
        }
        match self.without_stray_spaces(&masked) {
            Some(joined) => self.mask_name(&joined).into_owned().into(),
            None => masked,
        }
    }

    fn detects(&self, text: &str) -> bool {
        self.spans(text).next().is_some() || is_possible_password(text)
    }

    /// Recognition puts spaces in long strings, as in `postgres: //`. `None` where they conceal nothing.
    fn without_stray_spaces(&self, text: &str) -> Option<String> {
        let joined = text.replace(' ', "");
        // With its spaces gone, any sentence after "Password:" would pass for one.
        let has_credential =
            secrets::find_by_shape(&joined).next().is_some() || self.own_spans(&joined).next().is_some();
        has_credential.then_some(joined)
    }

    fn spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        secrets::find(text).map(|found| (found.span, found.name)).chain(self.own_spans(text))
    }

    fn own_spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        let named = |(name, pattern): (&'a String, &'a UserPattern)| {
            matches_of(&pattern.0, text).map(|span| (span, name.as_str()))
        };
        self.own.iter().flat_map(named)
    }
}

/// Where a pattern has groups, the first that matches is the credential.
fn matches_of(regex: &Regex, text: &str) -> impl Iterator<Item = Range<usize>> {
    regex.captures_iter(text.as_bytes()).filter_map(|groups| {
        let found = groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match());
        let span = text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end());
        (!found.is_empty()).then_some(span)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn credentials() -> Credentials {
        Credentials::new(true, &BTreeMap::new())
    }

    fn token() -> String {
        ["gh", "p_", &"a1".repeat(18)].concat()
    }

    #[test]
    fn a_users_pattern_masks_whatever_it_matches() {
        let own = BTreeMap::from([("tag".into(), "<pin>.*</pin>".to_owned().try_into().unwrap())]);
        assert_eq!(Credentials::new(true, &own).mask("a <pin>12</pin>"), "a [secret: tag]");
    }

    #[test]
    fn a_users_pattern_uncovers_no_part_of_a_password() {
        let own = BTreeMap::from([("pin".into(), r"\dR".to_owned().try_into().unwrap())]);
        assert_eq!(Credentials::new(true, &own).mask("q7Lm2Xv9Tb4Rk8Wd"), POSSIBLE_PASSWORD);
    }

    #[test]
    fn overlapping_credentials_leave_nothing_between_them() {
        let text = format!("https://me:x{}-tail@example.com", token());
        assert_eq!(credentials().mask(&text), "https://me:[secret: password]@example.com");
    }

    #[test]
    fn a_known_shape_gives_the_name_and_a_mask_is_never_masked() {
        let masked = credentials().mask(&format!("TOKEN={}\nDB_PASSWORD=hunter2", token())).into_owned();
        assert_eq!(masked, "TOKEN=[secret: github-token]\nDB_PASSWORD=[secret: password]");
        assert!(!credentials().detects(&masked) && !credentials().detects(POSSIBLE_PASSWORD));
    }

    #[test]
    fn stray_spaces_in_recognised_text_conceal_no_token_and_make_none() {
        let split = format!("use {} {}", &token()[..20], &token()[20..]);
        assert_eq!(credentials().mask_recognised(&split), "use[secret: github-token]");
        assert!(!credentials().are_in_recognised("Password: at least 12 characters"));
    }
}
