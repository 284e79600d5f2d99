//! Vectors rank alike wherever they are read from, and end with their entry.

use std::sync::Arc;

use cliplog_store::disk::{DATABASE_FILE, Disk, Memory};
use cliplog_store::search::Pattern;
use cliplog_store::{EntryId, Origin, Provenance, Store, VectorEditions};
use cliplog_text::vector::Vector;
use fastrand::Rng;

use crate::common::*;
use crate::forgetting::files;

const MODEL: u64 = 7;
const WORDS: [&str; 8] = ["copy", "copies", "copying", "tar", "target", "世", "café", "x"];

fn vector(random: &mut Rng) -> Vector {
    Vector::of(&[(); 48].map(|()| random.f32() - 0.5))
}

fn phrase(random: &mut Rng) -> String {
    Vec::from_iter((0..random.usize(1..6)).map(|_| WORDS[random.usize(..WORDS.len())])).join(" ")
}

fn embed(store: &Store, id: EntryId, vector: Vector) {
    let snapshot = store.snapshot().unwrap();
    let entry = snapshot.entry(id).unwrap().unwrap();
    let vectors = [(text_of(&snapshot, &entry), vector)];
    let written = store.write(|batch| {
        batch.set_vector_editions(VectorEditions { model: MODEL, lens: 0 });
        batch.set_vectors(&entry, &vectors)
    });
    written.unwrap();
}

#[test]
fn meaning_ranks_alike_whatever_the_index_has() {
    let mut random = Rng::with_seed(1);
    let store = Store::open(Arc::new(Memory::default()), &master()).unwrap();
    let patterns = Vec::from_iter((0..6).map(|number| {
        let mut pattern = Pattern::meaning(&phrase(&mut random));
        if number % 2 == 0 {
            pattern.set_vector(MODEL, &vector(&mut random));
        }
        pattern
    }));
    let results = || Vec::from_iter(patterns.iter().map(|pattern| search(&store, pattern)));
    for round in 0..4 {
        for _ in 0..12 {
            let id = add(&store, &phrase(&mut random)).unwrap();
            embed(&store, id, vector(&mut random));
        }
        let late = add(&store, &phrase(&mut random)).unwrap();
        index(&store).unwrap();
        results();
        embed(&store, late, vector(&mut random));
        for moved in [round + 1, late - 1] {
            store.write(|batch| batch.copy_again(moved, Provenance::now(Origin::Copied, None))).unwrap();
        }
        edit(&store, late - 1, &phrase(&mut random)).unwrap();
        let indexed = results();
        store.write(|batch| batch.drop_index()).unwrap();
        assert!(indexed == results() && indexed.iter().all(|hits| hits.len() > 1), "round {round}");
    }
}

#[test]
fn a_segment_is_built_again_for_many_new_vectors_and_without_those_of_a_removed_model() {
    let disk = Arc::new(Memory::default());
    let store = Store::open(disk.clone(), &master()).unwrap();
    let is_rebuilt = || {
        store.outdate_unpacked_segments().unwrap();
        let has_built = store.index_step(&Plain, true).unwrap();
        assert!(!store.index_step(&Plain, true).unwrap());
        has_built
    };
    let ids = ["short", &"long ".repeat(60_000)].map(|text| add(&store, text).unwrap());
    index(&store).unwrap();
    let mut random = Rng::with_seed(1);
    embed(&store, ids[0], vector(&mut random));
    assert!(!is_rebuilt());
    embed(&store, ids[1], vector(&mut random));
    assert!(is_rebuilt() && !is_rebuilt());
    assert!(store.write(|batch| batch.clear_vectors(9)).unwrap());
    assert!(is_rebuilt() && !is_rebuilt());
}

#[test]
fn a_vector_is_sealed_and_an_old_copy_of_the_database_loses_it_with_its_entry() {
    let disk = Arc::new(Memory::default());
    let store = Store::open(disk.clone(), &master()).unwrap();
    let mut random = Rng::with_seed(1);
    let texts = ["stays", "goes"];
    let vectors = texts.map(|text| {
        let vector = vector(&mut random);
        embed(&store, add(&store, text).unwrap(), vector.clone());
        vector
    });
    index(&store).unwrap();
    let before = files(&*disk);
    let is_plain = |bytes: &[u8]| memchr::memmem::find(bytes, &vectors[0].as_bytes()[..16]).is_some();
    assert!(!before.iter().any(|(_, bytes)| is_plain(bytes)));
    store.write(|batch| batch.forget(2)).unwrap();
    assert_eq!(store.snapshot().unwrap().embedded_count().unwrap(), 1);
    drop(store);

    let (_, database) = before.iter().find(|(name, _)| name == DATABASE_FILE).unwrap();
    let file = disk.create(DATABASE_FILE).unwrap();
    file.set_len(database.len() as u64).unwrap();
    file.write(0, database).unwrap();
    let store = Store::open(disk, &master()).unwrap();
    let snapshot = store.snapshot().unwrap();
    let read = |id, text| snapshot.vector(&snapshot.entry(id).unwrap().unwrap(), text);
    assert_eq!(
        [read(1, "stays"), read(1, "another text"), read(2, "goes")],
        [Some(vectors[0].clone()), None, None]
    );
}
