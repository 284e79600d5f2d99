//! What an event and an entry can hold.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use cliplog_formats::Content;
use cliplog_store::disk::{Folder, Memory};
use cliplog_store::{Actor, Change, Derivation, Derived, Event, Opening, Part, Salvage, Store};

use crate::common::*;
use crate::forgetting::recoverable;

fn events(store: &Store) -> Vec<Event> {
    store.snapshot().unwrap().events_after(i64::MIN).unwrap().map(Result::unwrap).collect()
}

#[test]
fn the_order_of_events_holds_when_the_wall_clock_steps_back() {
    let time = Arc::new(AtomicI64::new(5000));
    let hands = time.clone();
    let opening = Opening { clock: Arc::new(move || hands.load(Ordering::Relaxed)), ..Opening::default() };
    let store = Store::open_with(Arc::new(Memory::default()), &master(), opening).unwrap();
    add(&store, "first").unwrap();
    time.store(1000, Ordering::Relaxed);
    add(&store, "second").unwrap();
    let stamps = Vec::from_iter(events(&store).iter().map(|event| event.stamp));
    assert_eq!([stamps[0].wall, stamps[1].wall], [5000, 1000]);
    assert!(stamps[0].clock < stamps[1].clock && stamps[0].sequence < stamps[1].sequence);
    assert_eq!(texts(&store), ["second", "first"]);
}

#[test]
fn each_store_is_a_device_of_its_own() {
    let [first, second] = [(); 2].map(|()| {
        let store = Store::open(Arc::new(Memory::default()), &master()).unwrap();
        add(&store, "the same").unwrap();
        store.snapshot().unwrap().device_id(events(&store)[0].stamp.device).unwrap().unwrap()
    });
    assert_ne!(first, second);
}

#[test]
fn forgetting_leaves_a_tombstone_and_eviction_leaves_nothing() {
    let store = Store::open(Arc::new(Memory::default()), &master()).unwrap();
    let [forgotten, evicted] = ["one", "two"].map(|text| add(&store, text).unwrap());
    let global_id = store.snapshot().unwrap().entry(forgotten).unwrap().unwrap().global_id;
    store.write(|batch| batch.evict(evicted).and_then(|_| batch.forget(forgotten))).unwrap();
    let changes = Vec::from_iter(events(&store).into_iter().map(|event| event.change));
    assert_eq!(changes, [Change::Forgotten { entries: vec![global_id] }]);
    assert!(store.verify().unwrap().is_sound());
}

#[test]
fn only_the_owners_pin_puts_off_an_expiry() {
    let store = Store::open(Arc::new(Memory::default()), &master()).unwrap();
    let id = add(&store, "123456").unwrap();
    for (actor, expired) in [(Actor::Guest, vec![id]), (Actor::Owner, vec![])] {
        let pin = store.write(|batch| {
            batch.expire(id, 1)?;
            batch.act_as(actor);
            batch.pin(id, true)
        });
        assert_eq!(pin.unwrap().pinned_by, actor);
        assert_eq!(store.snapshot().unwrap().expired(&cliplog_store::Moment::at(2), 10).unwrap(), expired);
    }
}

#[test]
fn what_stands_beside_a_value_replays_and_is_erased_with_it() {
    let disk = Arc::new(Memory::default());
    let store = Store::open(disk.clone(), &master()).unwrap();
    let id = add(&store, "cells").unwrap();
    let words = ["oldpinname", "newpinname", "sourceaddress", "typename", "formulabytes", "previewbytes"];
    let entry = store.write(|batch| {
        batch.arrange(id, Some(words[0]), None)?;
        batch.arrange(id, Some(words[1]), Some(3))?;
        batch.set_source(id, words[2])?;
        batch.attach(id, &[(words[3], words[4].as_bytes())])?;
        batch.derive(id, Derivation::Preview, Some(words[5].as_bytes()))?;
        batch.derive(id, Derivation::Thumbnail, None)?;
        batch.allow(id, true)
    });
    let entry = entry.unwrap();
    assert!(matches!(entry.derived(Derivation::Preview), Derived::Done(_)));
    assert_eq!(entry.derived(Derivation::Thumbnail), Derived::Failed);
    assert_eq!(entry.derived(Derivation::Vector), Derived::Waiting);
    let twins = store.write(|batch| {
        batch.replay()?;
        let parts = batch.put(&Content::from_text("cells"))?;
        batch.twins(&parts)
    });
    assert_eq!(twins.unwrap(), [entry]);

    let edited = edit(&store, id, "other cells").unwrap();
    assert!(edited.app_formats.is_empty() && !edited.allowed);
    assert_eq!(edited.derived(Derivation::Preview), Derived::Waiting);
    assert!(store.verify().unwrap().is_sound());
    assert!(words.iter().all(|word| recoverable(&*disk, word)));
    store.write(|batch| batch.forget(id)).unwrap();
    assert!(!words.iter().any(|word| recoverable(&*disk, word)));
}

#[test]
fn a_rescue_takes_no_name_for_a_copy() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(Arc::new(Folder(folder.path().into())), &master()).unwrap();
    add(&store, "a note").unwrap();
    drop(store);
    let remains = Salvage::find(folder.path(), &master()).unwrap();
    let entry = remains.entries().next().unwrap();
    let stale = Part { blob: entry.app.unwrap(), ..entry.parts[0] };
    assert_eq!(remains.blob(stale.blob).unwrap().len(), stale.size as usize);
    assert!(remains.holds(&entry.parts[0]) && !remains.holds(&stale));
}

#[test]
fn dropping_the_caches_spares_a_reader_and_loses_nothing() {
    let store = Store::open(Arc::new(Memory::default()), &master()).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let long = String::from_iter((0..2_000_000).map(|_| random.alphanumeric()));
    let id = add(&store, &long).unwrap();
    let snapshot = store.snapshot().unwrap();
    store.drop_caches().unwrap();
    assert!(text_of(&snapshot, &snapshot.entry(id).unwrap().unwrap()) == long);
    drop(snapshot);
    store.drop_caches().unwrap();
    add(&store, "later").unwrap();
    assert!(texts(&store) == ["later", &long] && store.verify().unwrap().is_sound());
}
