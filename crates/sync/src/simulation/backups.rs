//! Restores at moments that random runs seldom meet.

use super::person::{Person, subject_of};
use super::world::World;
use crate::mailbox::files::Files;
use crate::memory::{Data, MemoryReplica};

fn texts_in(history: &MemoryReplica) -> Vec<String> {
    let data = history.data.lock();
    let mut texts = Vec::from_iter(data.entries.values().map(|entry| subject_of(entry).to_owned()));
    texts.sort();
    texts
}

#[test]
fn a_backup_from_the_midst_of_a_first_merge_still_shares_its_forgets() {
    let (mut person, mut data) = (Person::default(), Data::default());
    (1..=9).for_each(|number| person.copy(0, &mut data, &format!("copy {number}"), number));
    let mut world = World::paired(vec![data, Data::default()]);
    let [own, other] = [0, 1].map(|place| world.computers[place].history.clone());
    let turns = [(0, 1), (1, 0)].into_iter().cycle();
    for (from, to) in turns.take_while(|_| texts_in(&other).is_empty()).take(9) {
        world.send(from, to);
        world.deliver(from, to);
    }
    assert_eq!(texts_in(&other), ["copy 7", "copy 8", "copy 9"]);
    let backup = own.data.lock().clone();
    world.talk(0, 1);
    assert_eq!(texts_in(&other).len(), 9);

    world.restore(0, backup);
    world.heal(false);
    own.data.lock().forget(1);
    world.heal(false);
    assert_eq!(texts_in(&other), Vec::from_iter((2..=9).map(|number| format!("copy {number}"))));
}

/// Device 0 has been backed up, and has then told device 1 of a forget and of a copy.
fn after_a_backup() -> (World, Data) {
    let (mut person, mut data) = (Person::default(), Data::default());
    person.copy(0, &mut data, "copy 1", 1);
    let mut world = World::paired(vec![data, Data::default()]);
    world.heal(false);
    (0..2).for_each(|place| world.maintain(place));
    let own = world.computers[0].history.clone();
    let backup = own.data.lock().clone();
    own.data.lock().forget(1);
    person.copy(0, &mut own.data.lock(), "copy 2", 2);
    while world.send(0, 1) {
        world.deliver(0, 1);
    }
    assert_eq!(texts_in(&world.computers[1].history), ["copy 2"]);
    (world, backup)
}

#[test]
fn a_backup_is_noticed_by_a_device_that_was_killed_before_it_saved_its_progress() {
    let (mut world, backup) = after_a_backup();
    let old_id = world.computers[0].device.id();
    world.restart(1);
    world.restore(0, backup);
    world.heal(false);
    assert_eq!(texts_in(&world.computers[0].history), ["copy 2"]);
    assert!(world.computers[0].device.id() != old_id);
}

#[test]
fn a_backup_that_reads_parcels_before_it_is_noticed_still_gets_what_it_had_lost() {
    let (mut world, backup) = after_a_backup();
    world.visit_mailbox(1);
    for card in world.mailbox.names().iter().filter(|name| name.contains("-card-")) {
        world.mailbox.delete(card).unwrap();
    }
    world.restore(0, backup);
    world.visit_mailbox(0);
    world.heal(false);
    assert_eq!(texts_in(&world.computers[0].history), ["copy 2"]);
}

#[test]
fn two_devices_that_are_restored_together_find_each_other_by_the_mailbox() {
    let mut person = Person::default();
    let mut world = World::paired(vec![Data::default(); 2]);
    world.heal(true);
    let histories = [0, 1].map(|place| world.computers[place].history.clone());
    let backups = histories.each_ref().map(|history| history.data.lock().clone());
    for (place, backup) in backups.into_iter().enumerate() {
        world.restart(place);
        person.copy(place, &mut histories[place].data.lock(), "unsaved", 1);
        world.visit_mailbox(place);
        world.restore(place, backup);
    }
    for (place, history) in histories.iter().enumerate() {
        person.copy(place, &mut history.data.lock(), &format!("copy {place}"), 2);
        world.visit_mailbox(place);
    }
    world.heal(true);
    for history in &histories {
        assert_eq!(texts_in(history), ["copy 0", "copy 1"]);
    }
}
