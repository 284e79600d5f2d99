//! What a name says of the value that it names.

use std::ops::Range;

use crate::regexes::{LazyRegex, compile};
use crate::values::words;
use crate::word_list::WordList;

const LONGEST_NAME: usize = 100;

/// Every name that means anything has one of these in it.
const STEMS: [&str; 9] = ["pass", "pw", "psk", "secret", "token", "key", "auth", "credential", "bearer"];

/// They say which password or key it is, and may follow the word that counts.
static QUALIFIERS: WordList = WordList::new(
    "b base confirm confirmation data dev development hex live local new old plain plaintext prod \
    production raw staging str string test text v val value",
);
/// After the word that counts, they make it a name for something about the secret.
static ATTRIBUTES: WordList = WordList::new(
    "address alg algorithm arn digest dir endpoint env field file fingerprint format hash header id ids \
    label method mint name names path pattern policy prefix ref regex sha type uri url user username",
);
/// Before it, they make it a switch or a message.
static SWITCHES: WordList = WordList::new(
    "allow ask bad change empty enable enter forgot has hide incorrect invalid is missing need no prompt \
    require reset show use wrong",
);
static PASSWORDS: WordList = WordList::new(
    "bindpw dbpass keypass masterauth pass passcode psk pw pwd requirepass rootpw sshpass storepass",
);
/// They count anywhere in a name, and not only at its end.
static SURE_ANYWHERE: WordList = WordList::new("apikey password secret token");
/// Before `pass`, they make it a password.
static ACCOUNTS: WordList = WordList::new(
    "admin app auth database db email ftp ldap login mail mongo mysql pg postgres proxy redis root smtp \
    sql ssh user wifi",
);
/// Before `key`, they make it a secret.
static SECRET_KEYS: WordList = WordList::new(
    "access account admin api app application auth client consumer crypt decryption encryption hmac jwt \
    licence license master preshared priv private secret service shared signing subscription",
);
static NON_SECRET_KEYS: WordList = WordList::new(
    "cache foreign gpg host idempotency object partition pgp primary pub public publishable routing row \
    site sort",
);
static NON_SECRET_TOKENS: WordList =
    WordList::new("cancel cancellation continuation cursor next page pagination sync");

/// What kind of secret a name announces, which sets how much its value must look like one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum NameKind {
    /// A person may have chosen it, so it can look like anything.
    Password,
    /// `pass`, which has other senses, so that a plain word under it is no password.
    Pass,
    /// A key or a token.
    Secret,
    /// A secret only if it looks like one, as under `STRIPE_KEY`.
    Possible,
    /// The same under a name so common that a hash or a UUID is still none.
    Unlikely,
}

impl NameKind {
    pub fn type_name(self) -> &'static str {
        if matches!(self, Self::Password | Self::Pass) { "password" } else { "credential" }
    }

    pub fn of(name: &str) -> Option<Self> {
        if name.len() > LONGEST_NAME {
            return None;
        }
        let mut words = words(name);
        while words.len() > 1 && words.last().is_some_and(|last| QUALIFIERS.has(last)) {
            words.pop();
        }
        let (last, earlier) = words.split_last()?;
        let is_switch = earlier.iter().rev().take(2).any(|word| SWITCHES.has(word));
        match Self::of_word(last, earlier.last().unwrap_or(&"")) {
            Some(_) if is_switch => Some(Self::Unlikely),
            Some(kind) => Some(kind),
            None if ATTRIBUTES.has(last) => None,
            // As in `TOKEN_GITHUB`.
            None => earlier.iter().any(|word| SURE_ANYWHERE.has(word)).then_some(Self::Unlikely),
        }
    }

    fn of_word(word: &str, before: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
        if word == "pass" && !ACCOUNTS.has(before) {
            return Some(Self::Pass);
        }
        let is_password = ends_with_any(&["password", "passwd", "passphrase"]) || PASSWORDS.has(&word);
        if is_password {
            return Some(Self::Password);
        }
        if let Some(joined) = word.strip_suffix("key") {
            let purpose = if joined.is_empty() { before } else { joined };
            return match purpose {
                "" => Some(Self::Unlikely),
                _ if SECRET_KEYS.has(purpose) => Some(Self::Secret),
                _ if NON_SECRET_KEYS.has(purpose) || !joined.is_empty() => None,
                _ => Some(Self::Possible),
            };
        }
        if ends_with_any(&["secret", "token"]) || matches!(&*word, "authorization" | "bearer") {
            return (!NON_SECRET_TOKENS.has(before)).then_some(Self::Secret);
        }
        matches!(&*word, "auth" | "credential" | "credentials").then_some(Self::Possible)
    }
}

/// As the name of an environment variable is.
pub(super) fn is_in_capitals(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// The next name from `from` on that could mean something.
pub(super) fn next_name(text: &str, from: usize) -> Option<Range<usize>> {
    static ANY_STEM: LazyRegex = LazyRegex::new(|| {
        // Three spellings of each are few enough for a vectorised search. All spellings are not.
        let spellings =
            |stem: &str| format!("{stem}|{}|{}{}", stem.to_uppercase(), stem[..1].to_uppercase(), &stem[1..]);
        compile(&STEMS.map(spellings).join("|"))
    });
    let stem = ANY_STEM.get().find_at(text.as_bytes(), from)?;
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
    let start = from + text[from..stem.start()].trim_end_matches(is_in_name).len();
    let end = text.len() - text[stem.end()..].trim_start_matches(is_in_name).len();
    let starts_in_escape = text[..start].ends_with('\\') && start < stem.start();
    Some(start + usize::from(starts_in_escape)..end)
}
