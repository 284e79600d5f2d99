use std::ops::ControlFlow;
use std::sync::Arc;

use caseless::Caseless;
use cliplog_store::disk::Memory;
use cliplog_store::search::{Face, Hit, Pattern};
use cliplog_store::{Entry, EntryId, Origin, Provenance, Store};
use fastrand::Rng;
use unicode_normalization::UnicodeNormalization;

use crate::common::*;

const PIECES: [&str; 28] = [
    "a",
    "b",
    "A",
    "ab",
    "abab",
    "e",
    "é",
    "e\u{301}",
    "É",
    "\u{323}",
    "ß",
    "ss",
    "İ",
    "ı",
    "Σ",
    "ς",
    "ﬁ",
    "K",
    "世",
    "界",
    "한",
    "\u{1112}\u{1161}",
    "🙂",
    " ",
    " ",
    "\0",
    "\n",
    "::",
];

fn text(random: &mut Rng, most: usize) -> String {
    (0..random.usize(1..=most)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

/// The standard's canonical caseless form, with none of the store's short cuts.
fn caseless(text: &str) -> String {
    text.nfd().default_case_fold().nfc().collect()
}

/// Changes the store and a plain list, newest first, alike.
fn step(store: &Store, model: &mut Vec<(EntryId, String)>, random: &mut Rng) {
    let at = random.usize(..model.len().max(1));
    let id = model.get(at).map_or(0, |entry| entry.0);
    let most = if random.u8(..8) == 0 { 20_000 } else { 30 };
    let new = text(random, most);
    let action = if model.is_empty() { 0 } else { random.u8(..12) };
    match action {
        0..5 => model.insert(0, (add(store, &new).unwrap(), new)),
        5 => {
            edit(store, id, &new).unwrap();
            model[at].1 = new;
        }
        6 | 7 => {
            store.write(|batch| batch.copy_again(id, Provenance::now(Origin::Copied, Some(&new)))).unwrap();
            model[..=at].rotate_right(1);
        }
        8 => store.write(|batch| batch.forget(model.remove(at).0)).unwrap(),
        9 => {
            let marked = store.write(|batch| {
                batch.pin(id, random.bool())?;
                batch.hide(id, random.bool())
            });
            marked.unwrap();
        }
        _ => index(store).unwrap(),
    }
}

#[test]
fn search_equals_a_scan_and_replay_equals_the_projections() {
    for seed in 0..6 {
        let mut random = Rng::with_seed(seed);
        let disk = Arc::new(Memory::default());
        let mut model = Vec::new();
        for _ in 0..4 {
            let store = Store::open(disk.clone(), &master()).unwrap();
            for _ in 0..25 {
                step(&store, &mut model, &mut random);
            }
            let folded = Vec::from_iter(model.iter().map(|(_, text)| caseless(text)));
            for _ in 0..25 {
                let source = model[random.usize(..model.len())].1.chars();
                let piece = String::from_iter(source.skip(random.usize(..9)).take(random.usize(1..60)));
                let query = if random.bool() { text(&mut random, 3) } else { piece };
                let scan = |matches: &dyn Fn(usize) -> bool| {
                    Vec::from_iter((0..model.len()).filter(|&at| matches(at)).map(|at| model[at].0))
                };
                let found = |pattern| Vec::from_iter(search(&store, &pattern).into_iter().map(|(id, _)| id));
                assert_eq!(
                    found(Pattern::substring(&query)),
                    scan(&|at| folded[at].contains(&caseless(&query))),
                    "{seed} {query:?}"
                );

                let source = ["", "(?i)"][random.usize(..2)].to_owned()
                    + &regex::escape(&query)
                    + ["", "?", "|b:"][random.usize(..3)];
                if let Ok(regex) = regex::Regex::new(&source) {
                    assert_eq!(
                        found(Pattern::regex(&source).unwrap()),
                        scan(&|at| regex.is_match(&model[at].1)),
                        "{seed} {source:?}"
                    );
                }
            }
            let entries = || {
                Vec::<Option<Entry>>::from_iter(
                    (0..120).map(|id| store.snapshot().unwrap().entry(id).unwrap()),
                )
            };
            let before = entries();
            assert!(store.verify().unwrap().is_sound(), "seed {seed}");
            store.write(|batch| batch.replay()).unwrap();
            assert!(entries() == before && store.verify().unwrap().is_sound(), "seed {seed}");
        }
    }
}

#[test]
fn a_search_through_many_segments_misses_and_repeats_nothing() {
    let store = Store::open(Arc::new(Memory::default()), &master()).unwrap();
    let mut texts = Vec::new();
    // Each segment is lighter than the one before, so none is joined.
    for kilobytes in [400, 300, 200, 150, 100, 70] {
        texts.push("-".repeat(kilobytes << 10));
        texts.extend((0..40).map(|number| format!("needle {number} of {kilobytes}")));
        for text in &texts[texts.len() - 41..] {
            add(&store, text).unwrap();
        }
        index(&store).unwrap();
    }
    let snapshot = store.snapshot().unwrap();
    for needle in ["needle", "e", "7 of", " of 400", "needle of"] {
        let face = |entry: &Entry| Some(Face { text: text_of(&snapshot, entry), kind: entry.kind });
        let pattern = Pattern::substring(needle);
        let mut found = Vec::new();
        let note = |hit: Hit| {
            found.push(hit.face.text);
            ControlFlow::Continue(())
        };
        snapshot.search(&query(&pattern, &face), note).unwrap();
        assert!(found.iter().eq(texts.iter().rev().filter(|text| text.contains(needle))), "{needle}");
    }
}

#[test]
fn words_rank_alike_with_and_without_the_index() {
    let mut random = Rng::with_seed(9);
    let mut model = Vec::new();
    let store = Store::open(Arc::new(Memory::default()), &master()).unwrap();
    for _ in 0..60 {
        step(&store, &mut model, &mut random);
    }
    let patterns = Vec::from_iter((0..25).map(|_| Pattern::words(&text(&mut random, 4))));
    let results = || Vec::from_iter(patterns.iter().map(|pattern| search(&store, pattern)));
    index(&store).unwrap();
    let indexed = results();
    store.write(|batch| batch.drop_index()).unwrap();
    assert!(indexed == results() && indexed.iter().any(|hits| hits.len() > 3));
}

#[test]
fn words_ignore_order_accents_and_one_typo() {
    let store = Store::open(Arc::new(Memory::default()), &master()).unwrap();
    let texts = ["crème brûlée", "a long note that speaks of brulee and much else, creme too", "cremb"];
    for text in texts {
        add(&store, text).unwrap();
    }
    let found = |query| Vec::from_iter(search(&store, &Pattern::words(query)).into_iter().map(|(id, _)| id));
    assert_eq!(
        [found("brulee cre"), found("bruele creme"), found("cremb")],
        [vec![1, 2], vec![1, 2], vec![3]]
    );
}
