//! The store's files, as a failing disk leaves them.

#![no_main]

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use cliplog_formats::Content;
use cliplog_fuzz::{Parser, copy_folder, fields, fixture, fixture_path, joined, scratch_folder, target};
use cliplog_store::disk::{DATABASE_FILE, Folder};
use cliplog_store::{Event, MasterKey, Origin, Provenance, Salvage, Shelf, Store, fuzzing};

target!(&[
    Parser { check: event, seeds: events },
    Parser { check: rows, seeds: rows_seeds },
    Parser { check: rescue, seeds: rescue_seeds },
    Parser { check: index_file, seeds: || vec![vec![0, 0, 16, 9, 0, 0, 240, 15], vec![1, 1, 32, 1, 32]] },
]);

const PAGE: usize = 4096;
/// Of the first commit's checksum. Without it, a rescue trusts no tree and searches every page.
const COMMIT_CHECKSUM: usize = 64 + 112;

struct History {
    folder: PathBuf,
    database: Vec<u8>,
}

static KEY: LazyLock<MasterKey> = LazyLock::new(|| {
    MasterKey::from_hex(str::from_utf8(&fixture("format-1-full/master.key")).unwrap().trim()).unwrap()
});

/// One of format 1, and the same after a migration and more changes.
static HISTORIES: LazyLock<[History; 2]> = LazyLock::new(|| {
    [false, true].map(|migrates| {
        let folder = scratch_folder().join(migrates.to_string());
        copy_folder(&fixture_path("format-1-full/data"), &folder);
        if migrates {
            make_changes(&Store::open(Arc::new(Folder(folder.clone())), &KEY).unwrap()).unwrap();
        }
        History { database: fs::read(folder.join(DATABASE_FILE)).unwrap(), folder }
    })
});

fn make_changes(store: &Store) -> cliplog_store::Result<()> {
    store.write(|batch| {
        let from = || Provenance::now(Origin::Copied, Some("editor"));
        let [first, second, edit] =
            ["first", "second", "edit"].map(|text| batch.put(&Content::from_text(text)));
        let id = batch.add(first?, from())?.id;
        batch.edit(id, edit?, None)?;
        batch.copy_again(id, from())?;
        batch.pin(id, true)?;
        batch.arrange(id, Some("name"), Some(1))?;
        batch.set_source(id, "https://a.example/")?;
        batch.attach(id, &[("application/x-own", b"own")])?;
        batch.recognise(id, "recognised")?;
        batch.allow(id, true)?;
        batch.hide(id, true)?;
        batch.expire(id, i64::MAX)?;
        let forgotten = batch.add(second?, from())?.id;
        batch.forget(forgotten)?;
        batch.define(Shelf::Variables, "name", b"body")
    })
}

fn event(bytes: &[u8]) {
    if let Ok(event) = Event::decode(bytes) {
        assert_eq!(Event::decode(&event.encode().unwrap()).unwrap(), event);
    }
}

/// The values of every leaf whose keys are numbers: the events and the entries, of both formats.
fn stored_rows() -> Vec<Vec<u8>> {
    let pages = HISTORIES.iter().flat_map(|history| history.database.chunks(PAGE));
    let mut rows = Vec::from_iter(pages.filter_map(values_in).flatten());
    rows.retain(|row| row.len() < 200);
    rows.sort();
    rows.dedup();
    rows
}

fn values_in(page: &[u8]) -> Option<Vec<Vec<u8>>> {
    let [1, _, count, 0, ends @ ..] = page else { return None };
    let mut start = 4 + 12 * usize::from(*count);
    let value = |end: &[u8; 4]| {
        let end = u32::from_le_bytes(*end) as usize;
        page.get(std::mem::replace(&mut start, end)..end).map(Vec::from)
    };
    ends.as_chunks().0.iter().take(usize::from(*count)).map(value).collect()
}

fn events() -> Vec<Vec<u8>> {
    stored_rows().into_iter().filter(|row| Event::decode(row).is_ok()).collect()
}

fn rows(input: &[u8]) {
    let mut rows = fields(input).into_iter();
    fuzzing::rows(rows.next().unwrap_or_default(), rows);
}

fn rows_seeds() -> Vec<Vec<u8>> {
    let (rows, events) = (stored_rows(), events());
    let entries = Vec::from_iter(rows.iter().filter(|row| !events.contains(row)));
    let with_events = |(entry, events): (&&Vec<u8>, &[Vec<u8>])| joined([*entry].into_iter().chain(events));
    entries.iter().cycle().zip(events.windows(2)).map(with_events).collect()
}

/// The input picks a history and a page, and overwrites the start of that page.
fn rescue(input: &[u8]) {
    let [flags, page, bytes @ ..] = input else { return };
    let History { folder, database } = &HISTORIES[usize::from(flags & 1)];
    let start = usize::from(*page) * PAGE % database.len();
    let bytes = &bytes[..bytes.len().min(database.len() - start)];
    let mut file = File::options().write(true).open(folder.join(DATABASE_FILE)).unwrap();
    let mut write = |offset: usize, bytes: &[u8]| {
        file.seek(SeekFrom::Start(offset as u64)).unwrap();
        file.write_all(bytes).unwrap();
    };
    write(start, bytes);
    if flags & 2 != 0 {
        write(COMMIT_CHECKSUM, &[0; 16]);
    }

    let remains = Salvage::find(folder, &KEY).unwrap();
    for entry in remains.entries() {
        entry.parts.iter().for_each(|part| _ = remains.holds(part));
    }
    remains.definitions(Shelf::Variables).for_each(drop);

    write(start, &database[start..][..bytes.len()]);
    write(0, &database[..PAGE]);
}

fn rescue_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for flags in 0..4 {
        let pages = HISTORIES[usize::from(flags & 1)].database.chunks(PAGE);
        for (number, page) in (0..=u8::MAX).zip(pages) {
            let Some(last) = page.iter().rposition(|&byte| byte != 0) else { continue };
            seeds.push([&[flags, number], &page[..=last]].concat());
        }
    }
    seeds
}

/// The input says how to damage the file and where, and then how long each member is.
fn index_file(input: &[u8]) {
    let [how, low, high, lengths @ ..] = input else { return };
    let member = |length: &[u8; 2]| Vec::from_iter((0..u16::from_le_bytes(*length) / 4).map(|at| at as u8));
    let members = Vec::from_iter(lengths.as_chunks().0.iter().take(8).map(member));
    fuzzing::index_file(&members, |file| {
        let at = usize::from(u16::from_le_bytes([*low, *high])) % file.len();
        match how {
            0 => {}
            1 => file.truncate(at),
            _ => file[at] ^= how,
        }
    });
}
