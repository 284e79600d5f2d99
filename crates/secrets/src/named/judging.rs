//! Whether a value is the secret that its name says it is.

use super::names::Meaning;
use crate::pattern::{Pattern, compile};
use crate::values::{has_letter_and_digit, is_long_hex, is_placeholder, looks_generated, start_of, words};
use crate::word_list::WordList;

/// How sure it is that the value is data.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Setting {
    /// It is quoted, or in a syntax that has no expressions, such as an env file.
    Literal,
    /// It is bare, and the name and the value are the whole line, as in YAML or in code.
    OwnLine,
    /// It is bare, among other words.
    Running,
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

pub(super) fn is_secret(meaning: Meaning, value: &str, setting: Setting) -> bool {
    let value = start_of(value);
    value.len() >= SHORTEST_PASSWORD && fits(meaning, value, setting) && !is_placeholder(value)
}

fn fits(meaning: Meaning, value: &str, setting: Setting) -> bool {
    // As in `key=a=1,b=2`. Base64 has the sign only at its end.
    let is_list = || value.trim_end_matches('=').contains('=');
    if matches!(meaning, Meaning::Possible | Meaning::Remote) && is_list() {
        return false;
    }
    // Among other words, a piece of code can look as odd as a password.
    let is_generated = looks_generated(value) && !(setting == Setting::Nearby && is_code(value));
    if !is_generated && (is_location(value) || (setting != Setting::Literal && is_code(value))) {
        return false;
    }
    let is_long = value.len() >= SHORTEST_RANDOM_SECRET;
    match (meaning, setting) {
        (Meaning::Possible | Meaning::Remote, Setting::Nearby) => false,
        (Meaning::Possible, _) => is_long && (is_generated || is_long_hex(value)) && !is_code(value),
        (Meaning::Remote, _) => is_long && is_generated && !is_code(value),
        _ if is_generated => true,
        (Meaning::Secret, Setting::Nearby) => is_long_hex(value),
        (Meaning::Secret, _) => could_be_key(value, setting),
        (Meaning::Password | Meaning::Pass, Setting::Nearby) => {
            value.len() >= SHORTEST_BARE_PASSWORD && has_letter_and_digit(value) && !value.contains("passw")
        }
        (Meaning::Pass, _) => !value.contains(' ') && could_be_password(value, Setting::Running),
        (Meaning::Password, _) => could_be_password(value, setting),
    }
}

fn could_be_key(value: &str, setting: Setting) -> bool {
    // With no digit, several words are the name of a header, a field or a constant.
    let is_name = words(value).len() != 1 || value.len() < SHORTEST_WORD_SECRET;
    value.len() >= SHORTEST_SECRET
        && !value.contains(' ')
        && (has_letter_and_digit(value) || (setting == Setting::Literal && !is_name))
}

fn could_be_password(value: &str, setting: Setting) -> bool {
    if TYPES_AND_STATES.has(value) || is_version(value) {
        return false;
    }
    if setting == Setting::Literal {
        return !is_label(value);
    }
    let has_symbol = value.trim_matches(['!', '@', '%']).contains(['!', '@', '#', '$', '%', '^']);
    let is_no_word = has_letter_and_digit(value) || has_symbol;
    let is_plain =
        value.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-!".contains(&byte));
    value.len() >= SHORTEST_BARE_PASSWORD && (is_no_word || (setting == Setting::OwnLine && is_plain))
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
    static LOCATION: Pattern = Pattern::new(|| {
        compile(
            r"^(?:[~.]{0,2}/[\w./-]|[A-Za-z]:\\|\w+://|arn:|\S*\.(?:pem|key|json|txt|ya?ml|p12|crt|gpg)$)",
        )
    });
    LOCATION.get().is_match(value.as_bytes())
}

/// A call, a member, an element or a type.
fn is_code(value: &str) -> bool {
    static CODE: Pattern = Pattern::new(|| {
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
