//! Whether a value is the secret that its name says it is.

use super::names::NameKind;
use crate::regexes::{LazyRegex, compile};
use crate::values::{has_letter_and_digit, is_long_hex, is_placeholder, looks_generated, start_of, words};
use crate::word_list::WordList;

/// Where a value stands, which says how sure it is to be data and not code or prose.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Context {
    /// It is quoted, or in a syntax that has no expressions, such as an env file.
    Literal,
    /// It is bare, and the name and the value are the whole line, as in YAML or in code.
    OwnLine,
    /// It is bare, among other words.
    InText,
    /// Nothing but a space or a comma joins it to the name, as in a sentence or a list.
    Nearby,
}

const SHORTEST_PASSWORD: usize = 4;
const SHORTEST_BARE_PASSWORD: usize = 6;
const SHORTEST_SECRET: usize = 8;
const SHORTEST_WORD_SECRET: usize = 12;
const SHORTEST_RANDOM_SECRET: usize = 16;

static TYPES_AND_STATES: WordList = WordList::new(
    "always boolean buffer bytes disabled enabled encrypted failed ignore integer never number object \
    prompt unknown unset varchar",
);

pub(super) fn is_secret(kind: NameKind, value: &str, context: Context) -> bool {
    let value = start_of(value);
    value.len() >= SHORTEST_PASSWORD && fits(kind, value, context) && !is_placeholder(value)
}

fn fits(kind: NameKind, value: &str, context: Context) -> bool {
    // As in `key=a=1,b=2`. Base64 has the sign only at its end.
    let is_list = || value.trim_end_matches('=').contains('=');
    if matches!(kind, NameKind::Possible | NameKind::Unlikely) && is_list() {
        return false;
    }
    // Among other words, a piece of code can look as odd as a password.
    let is_generated = looks_generated(value) && !(context == Context::Nearby && is_code(value));
    if !is_generated && (is_location(value) || (context != Context::Literal && is_code(value))) {
        return false;
    }
    let is_long = value.len() >= SHORTEST_RANDOM_SECRET;
    match (kind, context) {
        (NameKind::Possible | NameKind::Unlikely, Context::Nearby) => false,
        (NameKind::Possible, _) => is_long && (is_generated || is_long_hex(value)) && !is_code(value),
        (NameKind::Unlikely, _) => is_long && is_generated && !is_code(value),
        _ if is_generated => true,
        (NameKind::Secret, Context::Nearby) => is_long_hex(value),
        (NameKind::Secret, _) => could_be_key(value, context),
        (NameKind::Password | NameKind::Pass, Context::Nearby) => {
            value.len() >= SHORTEST_BARE_PASSWORD && has_letter_and_digit(value) && !value.contains("passw")
        }
        (NameKind::Pass, _) => !value.contains(' ') && could_be_password(value, Context::InText),
        (NameKind::Password, _) => could_be_password(value, context),
    }
}

fn could_be_key(value: &str, context: Context) -> bool {
    // With no digit, several words are the name of a header, a field or a constant.
    let is_name = words(value).len() != 1 || value.len() < SHORTEST_WORD_SECRET;
    value.len() >= SHORTEST_SECRET
        && !value.contains(' ')
        && (has_letter_and_digit(value) || (context == Context::Literal && !is_name))
}

fn could_be_password(value: &str, context: Context) -> bool {
    if TYPES_AND_STATES.has(value) || is_version(value) {
        return false;
    }
    if context == Context::Literal {
        return !is_label(value);
    }
    let has_symbol = value.trim_matches(['!', '@', '%']).contains(['!', '@', '#', '$', '%', '^']);
    let is_no_word = has_letter_and_digit(value) || has_symbol;
    let is_plain =
        value.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-!".contains(&byte));
    value.len() >= SHORTEST_BARE_PASSWORD && (is_no_word || (context == Context::OwnLine && is_plain))
}

/// A list of dependencies has one under a package's name.
fn is_version(value: &str) -> bool {
    let numbers = value.trim_start_matches(['^', '~']);
    numbers.contains('.') && numbers.split('.').all(|number| number.parse::<u8>().is_ok())
}

/// What a form or a translation says beside a password's field.
fn is_label(value: &str) -> bool {
    let is_wording = |character: char| character.is_alphabetic() || " .,:?!'’()-_".contains(character);
    let is_sentence = value.contains(' ') && value.starts_with(char::is_uppercase);
    let speaks_of_passwords = value.to_ascii_lowercase().starts_with("passw") || value.contains(" passw");
    is_sentence || (value.chars().all(is_wording) && (speaks_of_passwords || !value.is_ascii()))
}

/// Where a secret is kept, or fetched from.
fn is_location(value: &str) -> bool {
    static LOCATION: LazyRegex = LazyRegex::new(|| {
        compile(
            r"^(?:[~.]{0,2}/[\w./-]|[A-Za-z]:\\|\w+://|arn:|\S*\.(?:pem|key|json|txt|ya?ml|p12|crt|gpg)$)",
        )
    });
    LOCATION.get().is_match(value.as_bytes())
}

/// A call, a member, an element or a type.
fn is_code(value: &str) -> bool {
    static CODE: LazyRegex = LazyRegex::new(|| {
        let name = r"[A-Za-z_][\w]*";
        let member = format!(r"(?:\??\.|->|::){name}");
        let forms = [
            format!(r"{name}(?:{member})*!?[(\[<{{](?:$|[\w'\x22&*$@:(\[{{)\]}}-])"),
            format!(r"{name}(?:{member})+(?:$|[,;)?!+])"),
            format!(r"{name}[,;)}}]+$"),
            r"[(\[{\\]|0x|\d+[,;)]|\d+\.\d|%r\{|function\(".to_owned(),
        ];
        compile(&format!("^[&*!@-]?(?:{})", forms.join("|")))
    });
    CODE.get().is_match(value.as_bytes())
}
