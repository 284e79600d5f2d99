//! Finding credentials in text, and masking them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use cliplog_formats::Content;
use regex::bytes::{Regex, RegexBuilder};

use super::credential_patterns::KNOWN;
use crate::settings::UserPattern;

pub(super) const MASK_START: &str = "[secret: ";

/// One pass over a text rules out nearly every text.
static ANY_KNOWN: LazyLock<Regex> =
    LazyLock::new(|| compile(&Vec::from_iter(KNOWN.iter().map(|known| known.regex)).join("|")));
static EACH_KNOWN: LazyLock<Vec<Regex>> =
    LazyLock::new(|| KNOWN.iter().map(|known| compile(known.regex)).collect());

/// Tokens are ASCII, and ASCII classes keep the automata small and fast.
fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the built-in patterns are valid")
}

pub(crate) struct Credentials {
    is_on: bool,
    own: BTreeMap<String, UserPattern>,
    /// Changes whenever a text could be masked differently.
    pub edition: u64,
}

impl Credentials {
    pub fn new(is_on: bool, own: &BTreeMap<String, UserPattern>) -> Self {
        let known = KNOWN.iter().map(|known| (known.name, known.regex));
        let all = known.chain(own.iter().map(|(name, pattern)| (name.as_str(), pattern.0.as_str())));
        let hash = blake3::hash(format!("{:?}", Vec::from_iter(all.filter(|_| is_on))).as_bytes());
        let edition = u64::from_le_bytes(hash.as_bytes().as_chunks().0[0]);
        Self { is_on, own: own.clone(), edition }
    }

    /// Compiles the patterns, so that the first copy does not wait for it.
    pub fn warm_up(&self) {
        LazyLock::force(&ANY_KNOWN);
    }

    /// The patterns that could match in `text`.
    fn patterns_for(&self, text: &str) -> Vec<Named<'_>> {
        let mut patterns = Vec::new();
        if !self.is_on {
            return patterns;
        }
        if ANY_KNOWN.is_match(text.as_bytes()) {
            for (regex, known) in EACH_KNOWN.iter().zip(KNOWN) {
                patterns.push(Named { name: known.name, regex, is_built_in: true });
            }
        }
        for (name, UserPattern(regex)) in &self.own {
            patterns.push(Named { name, regex, is_built_in: false });
        }
        patterns
    }

    fn spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        self.patterns_for(text).into_iter().flat_map(|pattern| pattern.spans(text))
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.spans(text).next().is_some()
    }

    /// Whether any text format of a copy holds one.
    pub fn are_in_content(&self, content: &Content) -> bool {
        let mut texts = content.iter().filter_map(|value| value.decode().ok());
        if texts.any(|text| self.are_in(&text)) {
            return true;
        }
        // Markup can spell a credential with tags or entities in it.
        matches!(content.text(), Cow::Owned(derived) if self.are_in(&derived))
    }

    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut spans = Vec::from_iter(self.spans(text));
        if spans.is_empty() {
            return text.into();
        }
        spans.sort_by_key(|(span, _)| (span.start, usize::MAX - span.end));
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
}

struct Named<'c> {
    name: &'c str,
    regex: &'c Regex,
    is_built_in: bool,
}

impl<'a> Named<'a> {
    /// Where a pattern has groups, the first that matches is the credential.
    fn spans(self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        self.regex.captures_iter(text.as_bytes()).filter_map(move |groups| {
            let found = groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match());
            let span = text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end());
            let stands_for_one = self.is_built_in && is_placeholder(&text[span.clone()]);
            (!found.is_empty() && !stands_for_one).then_some((span, self.name))
        })
    }
}

/// Code and docs write `${PASSWORD}` or `<password>` where a password goes.
fn is_placeholder(text: &str) -> bool {
    let is_wrapped = |(open, close)| text.starts_with(open) && text.ends_with(close);
    let is_variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    [("${", "}"), ("{", "}"), ("<", ">"), ("$(", ")")].into_iter().any(is_wrapped)
        || text.strip_prefix('$').is_some_and(is_variable)
        || text.bytes().all(|byte| byte == b'*')
        || text == "%s"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn credentials() -> Credentials {
        Credentials::new(true, &BTreeMap::new())
    }

    #[test]
    fn every_sample_is_masked_under_its_own_name() {
        for known in KNOWN {
            let text = format!("é \"{}\" ü", known.sample.concat());
            let masked = credentials().mask(&text).into_owned();
            assert!(masked.contains(&format!("[secret: {}]", known.name)), "{}: {masked}", known.name);
            assert!(masked.starts_with("é \"") && masked.ends_with("\" ü"), "{masked}");
            assert!(["q7Lm", "Zp3N", "9f3a", "Q7LM"].iter().all(|piece| !masked.contains(piece)), "{masked}");
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let texts = [
            "commit 3f786850e387550fdab836ed7e6dc881de23001b",
            "550e8400-e29b-41d4-a716-446655440000",
            "let task-runner-with-a-very-long-name-for-a-css-class = risk-assessment;",
            "https://example.com:8080/users/@me?mail=a@example.com",
            "ssh://git@example.com:22/repo.git and postgres://app:${DB_PASSWORD}@db/shop",
            "-----BEGIN PUBLIC KEY-----\nMIIBIjANBgkq\n-----END PUBLIC KEY-----",
            "pk_live_q7Lm2Xv9Tb4Rk8Wdq7Lm2Xv9 npm_config_registry hf_hub_download",
        ];
        for text in texts {
            assert_eq!(credentials().mask(text), text);
        }
    }

    #[test]
    fn a_users_pattern_masks_whatever_it_matches() {
        let own = BTreeMap::from([("tag".into(), "<pin>.*</pin>".to_owned().try_into().unwrap())]);
        assert_eq!(Credentials::new(true, &own).mask("a <pin>12</pin>"), "a [secret: tag]");
    }

    #[test]
    fn overlapping_credentials_leave_nothing_between_them() {
        let token = ["gh", "p_", &"a1".repeat(18)].concat();
        let text = format!("https://me:x{token}-tail@example.com");
        assert_eq!(credentials().mask(&text), "https://me:[secret: password]@example.com");
    }
}
