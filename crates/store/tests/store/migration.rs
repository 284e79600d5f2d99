//! A store that the release of format 1 made, opened on a disk that fails at each write in turn.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cliplog_store::disk::{Disk, Folder};
use cliplog_store::{Change, Error, Event, MasterKey, Opening, Position, Progress, Result, Shelf, Store};
use fastrand::Rng;
use redb::{ReadableTable, TableDefinition};

use crate::common::*;
use crate::forgetting::files;
use crate::unreliable::Unreliable;

const IDS: [u64; 15] = [12, 4, 5, 6, 7, 8, 9, 10, 11, 1, 13, 14, 3, 15, 16];
const LAST_ID: u64 = 17;

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/format-1-full")
}

fn released_files() -> Vec<(String, Vec<u8>)> {
    files(&Folder(fixture().join("data")))
}

fn healthy_disk() -> Arc<Unreliable> {
    Arc::new(Unreliable::full_after(usize::MAX).holding(&released_files()))
}

/// Small steps, so that a fault can fall between two of them.
fn open(disk: Arc<dyn Disk>, on_progress: &dyn Fn(Progress)) -> Result<Store> {
    let master = MasterKey::from_hex(&fs::read_to_string(fixture().join("master.key")).unwrap()).unwrap();
    Store::open_with(disk, &master, Opening { on_progress, events_per_step: 20, ..Opening::default() })
}

fn all_that_it_holds(store: &Store) -> Vec<String> {
    let snapshot = store.snapshot().unwrap();
    let mut contents = Vec::new();
    let mut ids = Vec::new();
    for position in snapshot.positions(Position::FIRST..=Position::LAST).unwrap() {
        let entry = snapshot.entry(position.unwrap().id).unwrap().unwrap();
        contents.push(format!("{entry:?} {}", text_of(&snapshot, &entry)));
        ids.push(entry.id);
    }
    assert_eq!(ids, IDS);
    for shelf in [Shelf::Variables, Shelf::Secrets, Shelf::SharedRules, Shelf::OwnerRules, Shelf::Settings] {
        let definitions = snapshot.definitions(shelf).unwrap();
        assert!(!definitions.is_empty(), "{shelf:?}");
        contents
            .extend(definitions.into_iter().map(|(name, body)| format!("{name} {:?}", snapshot.blob(body))));
    }
    contents.extend(snapshot.events_after(i64::MIN).unwrap().map(|event| format!("{:?}", event.unwrap())));
    let report = store.verify().unwrap();
    assert!(report.is_sound() && report.damaged_segments == 0, "{report:?}");
    contents
}

fn file<'f>(files: &'f [(String, Vec<u8>)], wanted: &str) -> &'f [u8] {
    &files.iter().find(|(name, _)| name == wanted).unwrap().1
}

#[test]
fn a_migration_reports_its_progress_and_happens_once() {
    let disk = healthy_disk();
    let reports = RefCell::new(Vec::new());
    let store = open(disk.clone(), &|progress| reports.borrow_mut().push(progress)).unwrap();
    let reports = reports.into_inner();
    assert!(reports.len() >= 3 && reports.is_sorted_by(|a, b| a.done < b.done && b.done <= b.total));
    assert_eq!(add(&store, "next").unwrap(), LAST_ID + 1, "the id of a forgotten entry is not used again");
    drop(store);
    assert_eq!(file(&files(&*disk), "slots")[8], 2);
    open(disk, &|_| panic!("it is migrated again")).unwrap();
}

#[test]
fn a_power_loss_at_any_write_of_a_migration_loses_nothing() {
    let whole = all_that_it_holds(&open(healthy_disk(), &|_| {}).unwrap());
    let mut random = Rng::with_seed(2);
    for steps in 0.. {
        let disk = Unreliable::losing_power_after(steps).holding(&released_files());
        let is_finished = open(Arc::new(disk.clone()), &|_| {}).is_ok();
        for _ in 0..3 {
            let survivor = disk.after_the_loss(&mut random);
            let left = files(&*survivor);
            if file(&left, "slots")[8] == 1 {
                let is_in_format_2 = memchr::memmem::find(file(&left, "history.redb"), b"devices").is_some();
                assert!(!is_in_format_2, "step {steps}: the older release would misread it");
            }
            let store = open(survivor, &|_| {}).unwrap_or_else(|error| panic!("step {steps}: {error}"));
            assert!(all_that_it_holds(&store) == whole, "step {steps}");
        }
        if is_finished {
            return assert!(steps > 30);
        }
    }
}

#[test]
fn a_full_disk_at_any_write_of_a_migration_is_named_and_loses_nothing() {
    let whole = all_that_it_holds(&open(healthy_disk(), &|_| {}).unwrap());
    for steps in 0.. {
        let disk = Arc::new(Unreliable::full_after(steps).holding(&released_files()));
        match open(disk.clone(), &|_| {}) {
            Ok(_) => return assert!(steps > 30),
            Err(error) => assert!(matches!(error, Error::DiskFull), "step {steps}: {error}"),
        }
        disk.make_room();
        assert!(all_that_it_holds(&open(disk, &|_| {}).unwrap()) == whole, "step {steps}");
    }
}

/// Overwrites each event that pins or hides, as a fault of the disk could.
fn damage_marking_events(folder: &Path) {
    let database = redb::Database::open(folder.join("history.redb")).unwrap();
    let transaction = database.begin_write().unwrap();
    let mut events = transaction.open_table(TableDefinition::<u64, &[u8]>::new("events")).unwrap();
    let mut marking = Vec::new();
    for row in events.range(..).unwrap() {
        let (number, bytes) = row.unwrap();
        let change = Event::decode(bytes.value()).map(|event| event.change);
        if matches!(change, Ok(Change::Pinned { pinned: true, .. } | Change::Hidden { hidden: true, .. })) {
            marking.push(number.value());
        }
    }
    assert!(marking.len() >= 2);
    for number in marking {
        events.insert(number, &b"damaged"[..]).unwrap();
    }
    drop(events);
    transaction.commit().unwrap();
}

fn marks(store: &Store) -> [(bool, bool); IDS.len()] {
    let snapshot = store.snapshot().unwrap();
    IDS.map(|id| snapshot.entry(id).unwrap().unwrap()).map(|entry| (entry.pinned, entry.hidden))
}

#[test]
fn a_damaged_event_unhides_and_unpins_nothing_in_a_migration_or_a_later_replay() {
    let expected = marks(&open(healthy_disk(), &|_| {}).unwrap());
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in released_files() {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let open_damaged = || {
        damage_marking_events(folder.path());
        open(Arc::new(Folder(folder.path().into())), &|_| {}).unwrap()
    };
    assert_eq!(marks(&open_damaged()), expected);

    let store = open_damaged();
    store.write(|batch| batch.replay()).unwrap();
    assert_eq!(marks(&store), expected);
}
