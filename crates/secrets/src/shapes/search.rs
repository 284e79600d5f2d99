//! One pass for the clues, and then one for each shape that could be there.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};
use std::{array, iter};

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;
use regex::bytes::Regex;

use super::shape::{Form, Shape};
use super::surroundings::SURROUNDINGS;
use super::tokens::TOKENS;
use crate::found::Found;
use crate::regexes::RegexSlot;

/// Each step of the automaton waits for the one before, so it walks this many parts of a text at once.
const LANES: usize = 4;

/// Every shape, with one automaton over all their clues: the literal strings that a match must hold.
struct Catalogue {
    clues: DFA,
    /// For each clue, the place of its shape.
    places: Vec<usize>,
    /// Most patterns are never needed, so each is compiled when its clue is first seen.
    shapes: Vec<(&'static Shape, RegexSlot)>,
}

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let shapes = Vec::from_iter(TOKENS.iter().chain(SURROUNDINGS).map(|shape| (shape, RegexSlot::default())));
    let mut clues = Vec::new();
    let mut places = Vec::new();
    for (place, (shape, _)) in shapes.iter().enumerate() {
        clues.extend(shape.clues.split(' '));
        places.resize(clues.len(), place);
    }
    // The DFA takes a megabyte more than the default automaton, and a quarter of its time.
    let clues = DFA::builder().prefilter(false).build(clues).expect("the clues are few");
    Catalogue { clues, places, shapes }
});

pub(crate) fn find(text: &str) -> impl Iterator<Item = Found> {
    possible_shapes(text.as_bytes()).into_iter().flat_map(move |place| {
        let (shape, regex) = &CATALOGUE.shapes[place];
        find_shape(text, shape, regex.get_or_compile(|| shape.compile()))
    })
}

/// The places of the shapes that have a clue in the text.
fn possible_shapes(text: &[u8]) -> BTreeSet<usize> {
    let Catalogue { clues, places, .. } = &*CATALOGUE;
    // The lanes overlap by more than any clue.
    let stride = text.len().div_ceil(LANES);
    let length = text.len().min(stride + clues.max_pattern_len());
    let lanes: [&[u8]; LANES] =
        array::from_fn(|lane| &text[(lane * stride).min(text.len() - length)..][..length]);
    let mut states = [clues.start_state(Anchored::No).expect("it is built unanchored"); LANES];
    let mut possible = BTreeSet::new();
    for at in 0..length {
        for (state, lane) in states.iter_mut().zip(lanes) {
            *state = clues.next_state(Anchored::No, *state, lane[at]);
            if clues.is_match(*state) {
                let ending_here =
                    (0..clues.match_len(*state)).map(|index| clues.match_pattern(*state, index));
                possible.extend(ending_here.map(|clue| places[clue]));
            }
        }
    }
    possible
}

fn find_shape(text: &str, shape: &Shape, regex: Arc<Regex>) -> impl Iterator<Item = Found> {
    let mut from = 0;
    let spans = iter::from_fn(move || {
        let whole = regex.find_at(text.as_bytes(), from)?;
        from = whole.end();
        if shape.form != Form::Surrounded {
            return Some(whole.range());
        }
        let groups = regex.captures_at(&text.as_bytes()[..whole.end()], whole.start())?;
        Some(groups.iter().skip(1).flatten().next().unwrap_or(whole).range())
    });
    spans
        .map(|span| text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end))
        .filter(|span| shape.accepts(text, span.clone()))
        .map(|span| Found { span, name: shape.name })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Also gives the filling that was put in last, which is a part of the credential.
    fn fill(sample: &str, rng: &mut fastrand::Rng) -> (String, String) {
        let sample = sample.replace("<uuid>", "<h8>-<h4>-<h4>-<h4>-<h12>");
        let mut last = String::new();
        let filled = regex::Regex::new(r"<([ahluwd])(\d+)>").unwrap().replace_all(
            &sample,
            |groups: &regex::Captures| {
                let character = |_| match &groups[1] {
                    "a" => rng.alphanumeric(),
                    "h" => rng.digit(16),
                    "l" => rng.digit(36),
                    "w" => rng.lowercase(),
                    "u" => rng.digit(36).to_ascii_uppercase(),
                    _ => rng.digit(10),
                };
                last = (0..groups[2].parse().unwrap()).map(character).collect();
                last.clone()
            },
        );
        (filled.into_owned(), last)
    }

    #[test]
    fn a_clue_is_seen_wherever_it_stands() {
        let (place, clue) = (CATALOGUE.shapes.iter().enumerate())
            .flat_map(|(place, (shape, _))| shape.clues.split(' ').map(move |clue| (place, clue)))
            .max_by_key(|(_, clue)| clue.len())
            .unwrap();
        for filling in [0, 1, 2, 3, 57, 200, 201, 202, 203] {
            for before in 0..=filling {
                let text = format!("{}{clue}{}", " ".repeat(before), " ".repeat(filling - before));
                assert!(possible_shapes(text.as_bytes()).contains(&place), "{before} of {filling}");
            }
        }
        assert!(possible_shapes(b"").is_empty());
    }

    #[test]
    fn every_token_is_found_whole_under_its_own_name() {
        let mut rng = fastrand::Rng::with_seed(1);
        for shape in TOKENS {
            for prefix in shape.clues.split(' ') {
                let token = prefix.to_owned() + &fill(shape.sample, &mut rng).0;
                for before in ["é \"", r"line\n", "a%20", "\x1b[1m"] {
                    let text = format!("{before}{token}\" ü");
                    let whole = Found { span: before.len()..before.len() + token.len(), name: shape.name };
                    assert!(find(&text).any(|found| found == whole), "{}: {text}", shape.name);
                }
            }
        }
    }

    #[test]
    fn every_surrounded_secret_is_found_under_its_own_name() {
        let mut rng = fastrand::Rng::with_seed(1);
        for shape in SURROUNDINGS {
            let (text, secret) = fill(shape.sample, &mut rng);
            let is_it = |found: Found| found.name == shape.name && text[found.span].contains(&secret);
            assert!(find(&text).any(is_it), "{}: {text}", shape.name);
        }
    }
}
