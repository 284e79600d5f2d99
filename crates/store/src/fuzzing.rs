//! What the fuzz target checks below this crate's interface. Each panics where a property does not hold.

use std::path::PathBuf;

use tantivy::directory::OwnedBytes;

use crate::disk::{Disk, Memory};
use crate::index::sealed_file::{SealedFile, Sealer};
use crate::log::{Entry, Event};
use crate::sealing::{Keys, MasterKey};

/// A row of either format, and then events, as a rescue finds them in freed pages.
pub fn rows<'r>(entry: &[u8], events: impl Iterator<Item = &'r [u8]>) {
    let mut entry = Entry::decode_exactly(entry);
    for (number, bytes) in (1000..).zip(events) {
        let Some(event) = Event::decode_exactly(number, bytes) else { continue };
        assert_eq!(Event::decode(&event.encode().unwrap()).unwrap(), event);
        entry = Entry::after(entry, number, &event).ok();
    }
    if let Some(entry) = entry {
        let decoded: Entry = postcard::from_bytes(&postcard::to_stdvec(&entry).unwrap()).unwrap();
        assert!(decoded == entry);
        drop((entry.blobs(), entry.position()));
    }
}

/// An index file gives each member as it was written, or fails where `damage` has changed the file.
pub fn index_file(members: &[Vec<u8>], damage: impl FnOnce(&mut Vec<u8>)) {
    let keys = Keys::new(&MasterKey::from_hex(&"5".repeat(64)).unwrap());
    let cipher = || keys.cipher(&[0; 16]);
    let file = Memory::default().create("index").unwrap();
    let named = |(number, bytes): (usize, &Vec<u8>)| {
        (PathBuf::from(number.to_string()), OwnedBytes::new(bytes.clone()))
    };
    Sealer::new(file.clone(), cipher()).append(members.iter().enumerate().map(named).collect()).unwrap();

    let mut written = vec![0; file.len().unwrap() as usize];
    file.read(0, &mut written).unwrap();
    let mut bytes = written.clone();
    damage(&mut bytes);
    let is_damaged = bytes != written;
    file.set_len(bytes.len() as u64).unwrap();
    file.write(0, &bytes).unwrap();

    let Ok(sealed) = SealedFile::open(file, cipher()) else { return assert!(is_damaged) };
    assert_eq!(sealed.check().is_err(), is_damaged);
    for (number, member) in members.iter().enumerate() {
        match sealed.member(&number.to_string()) {
            Ok(read) => assert_eq!(read.as_deref(), Some(&member[..])),
            Err(_) => assert!(is_damaged),
        }
    }
}
