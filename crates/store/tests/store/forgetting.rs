//! What someone who holds the master key and every file can get back.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use cliplog_store::Store;
use cliplog_store::disk::{Disk, Folder};
use memchr::memmem;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use tantivy::Directory;

use crate::common::*;

fn nonce(block: u64) -> Nonce {
    Nonce::try_assume_unique_for_key(&[&block.to_le_bytes()[..], &[0; 4]].concat()).unwrap()
}

pub fn files(disk: &dyn Disk) -> Vec<(String, Vec<u8>)> {
    let read = |name: String| {
        let file = disk.open(&name).unwrap();
        let mut bytes = vec![0; file.len().unwrap() as usize];
        file.read(0, &mut bytes).unwrap();
        (name, bytes)
    };
    disk.list().unwrap().into_iter().map(read).collect()
}

fn keys(files: &[(String, Vec<u8>)]) -> Vec<LessSafeKey> {
    let (_, slots) = files.iter().find(|(name, _)| name == "slots").unwrap();
    let sealing = master().derive("cliplog 1 sealing");
    let key = |seed| {
        let bytes = blake3::keyed_hash(&sealing, seed);
        LessSafeKey::new(UnboundKey::new(&AES_256_GCM, bytes.as_bytes()).unwrap())
    };
    HashSet::<&[u8]>::from_iter(slots.chunks(16)).into_iter().map(key).collect()
}

/// Follows `docs/formats.md`, and goes by no table: every seed is tried on every byte of every file.
pub fn recoverable(disk: &dyn Disk, word: &str) -> bool {
    let files = files(disk);
    let holds = |bytes: &[u8], part: &[u8]| memmem::find(bytes, part).is_some();
    keys(&files).into_iter().any(|key| {
        // GCM is a stream cipher, so the word's sealed form is known for each place in a short blob.
        let in_blob = |bytes: &[u8]| {
            (0..16).any(|place| {
                let mut sealed = [&vec![0; place], word.as_bytes()].concat();
                _ = key.seal_in_place_separate_tag(nonce(0), Aad::empty(), &mut sealed).unwrap();
                holds(bytes, &sealed[place..])
            })
        };
        files.iter().any(|(_, bytes)| {
            holds(bytes, word.as_bytes()) || in_blob(bytes) || is_indexed(&key, bytes, word)
        })
    })
}

/// Whether `key` opens `bytes` as an index file that has `word` among its terms.
fn is_indexed(key: &LessSafeKey, bytes: &[u8], word: &str) -> bool {
    let open = |(block, sealed): (u64, &[u8])| {
        Some(key.open_in_place(nonce(block), Aad::empty(), &mut sealed.to_vec()).ok()?.to_vec())
    };
    let plain = Vec::from_iter((0..).zip(bytes.chunks(4096)).map_while(open).flatten());
    let Ok(members) = postcard::from_bytes::<Vec<(PathBuf, Range<usize>)>>(&plain) else { return false };
    let directory = tantivy::directory::RamDirectory::create();
    for (path, range) in members {
        directory.atomic_write(&path, &plain[range]).unwrap();
    }
    let index = tantivy::Index::open(directory).unwrap();
    let term = tantivy::Term::from_field_text(index.schema().get_field("words").unwrap(), word);
    let reader = tantivy::SegmentReader::open(&index.searchable_segments().unwrap()[0]).unwrap();
    let terms = reader.inverted_index(term.field()).unwrap();
    terms.doc_freq(&term).unwrap() > 0
}

#[test]
fn the_master_key_recovers_nothing_that_was_forgotten() {
    let folder = tempfile::tempdir().unwrap();
    let disk = Arc::new(Folder(folder.path().into()));
    let store = Store::open(disk.clone(), &master()).unwrap();
    let words = ["earlierzanzibar", "presentkathmandu", "recognisedtimbuktu"];
    add(&store, "kept samarkand").unwrap();
    let id = add(&store, words[0]).unwrap();
    edit(&store, id, words[1]).unwrap();
    store.write(|batch| batch.recognise(id, words[2])).unwrap();
    index(&store).unwrap();
    assert!(words.iter().all(|word| recoverable(&*disk, word)), "the search for them works");

    let before = files(&*disk);
    let index_file = &before.iter().find(|(name, _)| name.starts_with("index-")).unwrap().1;
    assert!(keys(&before).iter().any(|key| is_indexed(key, index_file, words[1])), "and in the index too");
    store.write(|batch| batch.forget(id)).unwrap();
    index(&store).unwrap();
    // Freed pages and deleted files may stay on the disk in full.
    for (name, bytes) in before.iter().filter(|(name, _)| name != "slots") {
        std::fs::write(folder.path().join(format!("old-{name}")), bytes).unwrap();
    }
    assert!(!words.iter().any(|word| recoverable(&*disk, word)) && recoverable(&*disk, "samarkand"));

    let address =
        blake3::keyed_hash(&master().derive("cliplog 1 address of copied bytes"), words[1].as_bytes());
    let confirms_a_guess = |files: &[(String, Vec<u8>)]| {
        files.iter().any(|(_, bytes)| memmem::find(bytes, &address.as_bytes()[..16]).is_some())
    };
    assert!(confirms_a_guess(&before) && !confirms_a_guess(&files(&*disk)));
}
