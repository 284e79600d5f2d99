//! Forms that settle the matter. A hash is as random as a password, so no model could tell them apart.

use crate::regexes::{LazyRegex, compile};

/// Each with a sample.
const OTHER_THINGS: &[(&str, &str)] = &[
    // Hashes, UUIDs, numbers and hardware addresses.
    (r"[#{(]?(?:0[xX])?(?:[0-9a-f:.,+-]+|[0-9A-F:.,+-]+)[})]?", "3f786850e387550fdab8"),
    (r"0x[0-9a-fA-F]+", "0x52908400098527886E0F7030069857d2e4169ee7"),
    (r"(?i:(?:sha|md|blake)\d+[a-z]?|h1)[:=-][\w+/=-]+", "sha512-q7Lm2Xv9Tb4Rk8WdZp3Nc6Hs1Yf5Gj0A=="),
    (r"[a-z]+[:_-](?:[a-z]+[:_-])*[0-9a-f-]{8,}", "urn:uuid:550e8400-e29b-41d4-a716-446655440000"),
    // A ULID.
    (r"0[0-9A-HJKMNP-TV-Z]{25}", "01ARZ3NDEKTSV4RRFFQ69G5FAV"),
    // Times, and their formats.
    (r"\d{4}-?\d\d-?\d\d[T_][\d:.,+Z-]+", "20260114T093012Z"),
    // A converter's name.
    (r"[a-z]{2,}2[a-z]{2,}", "markdown2pdf"),
    // A Kubernetes pod.
    (r"[a-z][a-z0-9-]+-[a-z0-9]{8,10}-[a-z0-9]{5}", "nginx-7c5ddbdf54-x8k2p"),
    (r"(?:%-?[a-zA-Z][-_:/.,TZ]*)+", "%Y-%m-%dT%H:%M:%S"),
    // Versions.
    (r"[vV^~=<>]{0,2}\d+\.\d+\.\d[\w.+~-]*", "v1.27.3-gke.1q7Lm2Xv9"),
    // Addresses.
    (r"[a-zA-Z][a-zA-Z0-9+.-]+://.*|(?:data|mailto|magnet):.+", "https://youtu.be/q7Lm2Xv9Tb4"),
    (r"(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?/[\w./?=&%#~+-]*", "t.co/q7Lm2Xv9Tb"),
    // Paths, file names and mail addresses.
    (r"(?:~|\.\.?)?/\.?[A-Za-z][a-z]{2,}/[\w./@+~-]*", "/tmp/tmp.q7Lm2Xv9Tb"),
    (r"(?:~|\.\.)/[\w./@+~-]+|[A-Za-z]:\\[A-Za-z][a-z]{2,}\\.*", r"C:\Temp\q7Lm2Xv9Tb4Rk8Wd"),
    (r"[\w./@+-]+\.(?:[a-z]{3,4}|js|ts|rs|py|gz|md|mp[34]|JPG|PNG)", "q7Lm2Xv9Tb4Rk8Wd.png"),
];

pub(super) fn is_something_else(word: &str) -> bool {
    static ANY: LazyRegex = LazyRegex::new(|| {
        let forms = Vec::from_iter(OTHER_THINGS.iter().map(|(form, _)| *form));
        compile(&format!("^(?:{})$", forms.join("|")))
    });
    ANY.get().is_match(word.as_bytes()) || is_joined_words(word)
}

/// Four groups of four small letters are left to the model, since Apple's app-specific passwords are so.
fn is_joined_words(word: &str) -> bool {
    let is_small_word = |part: &str| part.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_app_specific = word.len() == 19 && word.split('-').all(|group| group.len() == 4);
    word.contains(['-', '_', '.']) && word.split(['-', '_', '.']).all(is_small_word) && !is_app_specific
}

/// Three groups of six, with one capital and one digit. They are made to read like words.
pub(super) fn is_apple_password(word: &str) -> bool {
    let count = |is_of_class: fn(&u8) -> bool| word.bytes().filter(is_of_class).count();
    word.len() == 20
        && word.split('-').all(|group| group.len() == 6)
        && count(u8::is_ascii_uppercase) == 1
        && count(u8::is_ascii_digit) == 1
        && count(u8::is_ascii_lowercase) == 16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_matches_its_sample() {
        for (form, sample) in OTHER_THINGS {
            assert!(compile(&format!("^(?:{form})$")).is_match(sample.as_bytes()), "{sample}");
            assert!(!crate::is_possible_password(sample), "{sample}");
        }
    }
}
