//! Telling a secret from what is written in its place.

use crate::password::model_says_generated;
use crate::regexes::{LazyRegex, compile};
use crate::word_list::WordList;

/// A value is judged by its start, so that judging takes constant time.
pub(crate) const JUDGED_LENGTH: usize = 64;
const ENOUGH_FOR_THE_MODEL: usize = 32;

/// Words that say what belongs in a place, or that nothing does.
static DESCRIBING_WORDS: WordList = WordList::new(
    "a access account actual admin api app auth authentication bar basic bearer change changeit changeme \
    client credential credentials database db default dummy empty example fake false fixme foo goes \
    hidden id is key masked me my new nil no none null oauth old optional pass passphrase passwd \
    password placeholder private pw pwd real redacted refresh removed required sample secret some str \
    string test the todo token true undefined user value x yes",
);

pub(crate) fn start_of(value: &str) -> &str {
    &value[..value.floor_char_boundary(JUDGED_LENGTH)]
}

/// The words of a name, however it joins them. Digits part words, too.
pub(crate) fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for letters in name.split(|character: char| !character.is_ascii_alphabetic()) {
        let bytes = letters.as_bytes();
        let starts_a_word = |&at: &usize| {
            let ends_an_acronym = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_an_acronym)
        };
        let mut start = 0;
        for end in (1..bytes.len()).filter(starts_a_word).chain([bytes.len()]) {
            words.push(&letters[start..end]);
            start = end;
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub(crate) fn has_letter_and_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit()) && value.bytes().any(|byte| byte.is_ascii_alphabetic())
}

/// Whether it is too long and too disorderly for a person to have made it up.
pub(crate) fn looks_generated(value: &str) -> bool {
    let value = &value[..value.floor_char_boundary(ENOUGH_FOR_THE_MODEL)];
    value.len() >= 12 && value.bytes().all(|byte| byte.is_ascii_graphic()) && model_says_generated(value)
}

/// Hexadecimal, or a UUID. Alone it is taken for a hash, so only a name can make it a secret.
pub(crate) fn is_long_hex(value: &str) -> bool {
    let value = start_of(value);
    let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    value.len() >= 16 && is_hex && has_letter_and_digit(value)
}

/// Whether it stands where a secret goes, and is none.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let value = start_of(value);
    is_reference(value) || is_blanked(value) || is_description(value)
}

/// A variable, a template's field, or a pointer into a vault.
fn is_reference(value: &str) -> bool {
    static SURELY: LazyRegex = LazyRegex::new(|| {
        let starts = [
            r"\\?[$#%]\{[\w. ]+(?:[}:(\[|]|$)|\$?\{\{|\$\([\w./-]+(?:[ )]|$)|<%=?(?: |$)|\[secret:",
            r"(?:op|vault|ref\+\w+)://|ENC[\[(]|\$env:|\$[A-Z_][A-Z0-9_]+(?:$|[^\w])",
        ];
        compile(&format!("^(?:{})", starts.join("|")))
    });
    // A generated password can have any of these forms by chance.
    static PERHAPS: LazyRegex = LazyRegex::new(|| {
        let wholes = [
            r"\\?\$[A-Za-z_{].*|\$\d|%\w+%|@\w+@|__\w+__|%(?:\(\w+\))?[a-z]|![a-zA-Z]+|[:@*][a-z_]+",
            r"\{.*\}|<.*>|\[.*\]|`.*|[<\[{][A-Za-z_-]*|&lt;.*",
        ];
        compile(&format!("^(?:{})$", wholes.join("|")))
    });
    let has_symbol_inside = || value.trim_start_matches(['\\', '$']).contains(['!', '#', '@', '^']);
    let is_a_word_with_a_sign = value.starts_with('$') && has_symbol_inside();
    SURELY.get().is_match(value.as_bytes())
        || (PERHAPS.get().is_match(value.as_bytes()) && !is_a_word_with_a_sign && !looks_generated(value))
}

/// Stars, dots or a row of x, perhaps after a prefix.
pub(crate) fn is_blanked(value: &str) -> bool {
    let is_filler = |character| "xX*•●.…_-?#".contains(character);
    let kept = value.chars().filter(|&character| !is_filler(character)).count();
    let has_gap = ["***", "xxxxxx", "XXXXXX"].iter().any(|gap| value.contains(gap));
    kept == 0 || (has_gap && kept * 2 < value.len()) || value.ends_with("...") || value.ends_with('…')
}

/// As in `YOUR_API_KEY`, `my-password` or `null`.
fn is_description(value: &str) -> bool {
    let is_in_words = |byte: u8| byte.is_ascii_alphabetic() || b"_-. ".contains(&byte);
    // Alone, this word is more often a weak password than a description of one.
    if !value.bytes().all(is_in_words) || value == "secret" {
        return false;
    }
    let lower = value.to_ascii_lowercase();
    let is_an_instruction =
        ["your", "insert", "enter", "replace", "paste"].iter().any(|w| lower.starts_with(w));
    let is_one_run = lower.strip_prefix("my").is_some_and(|rest| DESCRIBING_WORDS.has(rest));
    is_an_instruction
        || is_one_run
        || lower.ends_with("here")
        || words(value).iter().all(|word| DESCRIBING_WORDS.has(word))
}
