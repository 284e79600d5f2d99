//! Passwords as the common generators make them by default.

use fastrand::Rng;

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &str = "0123456789";
const SYMBOLS: &str = r##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;

pub struct Generator {
    pub name: &'static str,
    pub make: fn(&mut Rng) -> String,
}

const fn generator(name: &'static str, make: fn(&mut Rng) -> String) -> Generator {
    Generator { name, make }
}

pub const GENERATORS: &[Generator] = &[
    generator("1Password CLI, 32", |rng| with_each(rng, 32, &[LOWER, UPPER, DIGITS, "!@.-_*"], "")),
    generator("Apple, dashed", |rng| apple(rng).join("-")),
    generator("Apple, no dashes", |rng| apple(rng).concat()),
    generator("Apple, app-specific", |rng| Vec::from_iter((0..4).map(|_| from(rng, 4, LOWER))).join("-")),
    generator("Apple, older", |rng| Vec::from_iter((0..4).map(|_| plain(rng, 3))).join("-")),
    generator("Bitwarden, 14", |rng| with_each(rng, 14, &[LOWER, UPPER, DIGITS], "")),
    generator("Chrome and Firefox, 15", |rng| with_each(rng, 15, &[LOWER, UPPER, DIGITS], "loIO01")),
    generator("Dashlane, 16", |rng| with_each(rng, 16, &[LOWER, UPPER, DIGITS, "&@$!#?"], "")),
    generator("gopass, 24", |rng| plain(rng, 24)),
    generator("KeePass, 20", |rng| plain(rng, 20)),
    generator("KeePassXC, 20", |rng| with_each(rng, 20, &[LOWER, UPPER, DIGITS, SYMBOLS], "")),
    generator("pass, 25", |rng| from(rng, 25, &[LOWER, UPPER, DIGITS, SYMBOLS].concat())),
    generator("Proton Pass, 20", |rng| with_each(rng, 20, &[LOWER, UPPER, DIGITS, "!@#$%^&*"], "iloILO")),
    generator("letters and digits, 12", |rng| plain(rng, 12)),
    generator("with a few symbols, 12", |rng| with_each(rng, 12, &[LOWER, UPPER, DIGITS, "!@#$%^&*"], "")),
    generator("with all symbols, 12", |rng| with_each(rng, 12, &[LOWER, UPPER, DIGITS, SYMBOLS], "")),
    generator("small letters and digits, 16", |rng| with_each(rng, 16, &[LOWER, DIGITS], "")),
];

/// Any of those, or one with other settings.
pub fn any(rng: &mut Rng) -> String {
    let length = if rng.bool() { rng.usize(12..=16) } else { rng.usize(12..=48) };
    let some_symbols = String::from_iter(SYMBOLS.chars().filter(|_| rng.u8(..4) == 0)) + "!";
    match rng.u8(..26) {
        0..4 => plain(rng, length),
        4..7 => with_each(rng, length, &[LOWER, UPPER, DIGITS, &some_symbols], ""),
        7..10 => from(rng, length, &[LOWER, UPPER, DIGITS, SYMBOLS].concat()),
        10 => from(rng, length, &[LOWER, UPPER, DIGITS, "+/"].concat()),
        11 => with_each(rng, length, &[LOWER, DIGITS], ""),
        12 => with_each(rng, length, &[UPPER, DIGITS], ""),
        13 => from(rng, length, &[LOWER, UPPER].concat()),
        14 => {
            let groups = rng.usize(3..=5);
            let size = rng.usize(4..=6);
            Vec::from_iter((0..groups).map(|_| plain(rng, size))).join("-")
        }
        _ => (GENERATORS[rng.usize(..GENERATORS.len())].make)(rng),
    }
}

fn from(rng: &mut Rng, length: usize, alphabet: &str) -> String {
    (0..length).map(|_| char::from(alphabet.as_bytes()[rng.usize(..alphabet.len())])).collect()
}

fn plain(rng: &mut Rng, length: usize) -> String {
    from(rng, length, &[LOWER, UPPER, DIGITS].concat())
}

/// It has a character of each class, and none of `left_out`.
fn with_each(rng: &mut Rng, length: usize, classes: &[&str], left_out: &str) -> String {
    let alphabet = classes.concat().replace(|character| left_out.contains(character), "");
    loop {
        let password = from(rng, length, &alphabet);
        if classes.iter().all(|class| password.contains(|character| class.contains(character))) {
            return password;
        }
    }
}

/// Three groups of two syllables, with a digit at the edge of one, and one capital.
fn apple(rng: &mut Rng) -> Vec<String> {
    let syllable = |rng: &mut Rng| {
        let consonants = "bcdfghjkmnpqrstvwxz";
        from(rng, 1, consonants) + &from(rng, 1, "aeiouy") + &from(rng, 1, consonants)
    };
    let mut groups = Vec::from_iter((0..3).map(|_| syllable(rng) + &syllable(rng)));
    let with_digit = rng.usize(..3);
    let place = if with_digit > 0 && rng.bool() { 0 } else { 5 };
    groups[with_digit].truncate(5);
    groups[with_digit].insert(place, rng.digit(10));
    loop {
        let group = rng.usize(..3);
        let place = rng.usize(..6);
        let character = &mut groups[group][place..=place];
        if character != "o" && LOWER.contains(&*character) {
            character.make_ascii_uppercase();
            return groups;
        }
    }
}
