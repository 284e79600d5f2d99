//! Three to five devices under partitions, reordering, kills, restores, skewed clocks and a bad mailbox.
//!
//! All but the carriers' I/O is the real code. A seed fixes each step, and the devices' keys.

mod mailbox;

mod world;

mod person;

mod checks;

mod outsiders;

mod backups;

use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use checks::{Outcome, Watch, check_the_end};
use fastrand::Rng;
use parking_lot::MutexGuard;
use person::Person;
use world::{Computer, World};

use crate::memory::{Data, Flaw};
use crate::merge::Stream;
use crate::replica::Replica;

const STEPS: usize = 250;
const DAY: i64 = 24 * 3600 * 1_000_000;

fn run(seed: u64, flaw: Option<Flaw>) -> Outcome {
    fastrand::seed(seed);
    let mut random = Rng::with_seed(seed);
    let count = random.usize(3..=5);
    let mut person = Person::default();
    let mut histories = Vec::from_iter((0..count).map(|_| Data::default()));
    histories[count - 1].refused = Some("refused");
    for (place, data) in histories.iter_mut().enumerate() {
        data.flaw = flaw;
        (0..6).for_each(|step| person.act(place, data, 1 + step, &mut random));
    }
    let mut world = World::paired(histories);
    world.mailbox.trouble.replace(Some(random.fork()));
    let (mut watch, mut backup) = (Watch::default(), None);
    for _ in 0..STEPS {
        let one = random.usize(..count);
        let other = (one + random.usize(1..count)) % count;
        let history = world.computers[one].history.clone();
        world.time.fetch_add(random.i64(1..DAY / 20), Relaxed);
        match random.u8(..100) {
            0..40 => person.act(one, &mut history.data.lock(), history.now(), &mut random),
            40..52 => drop(world.send(one, other)),
            52..64 => world.deliver(one, other),
            64..71 => world.talk(one, other),
            71..74 => world.cut(one, other),
            74..82 => world.visit_mailbox(one),
            82..87 => world.mailbox.damage_a_file(&mut random),
            87..92 => world.maintain(one),
            92..94 => world.restart(one),
            94..96 => history.writes_left.store(random.i64(0..3), Relaxed),
            96..98 => history.skew.store(random.i64(-3..=3) * 365 * DAY, Relaxed),
            _ => match backup.take() {
                Some((place, data)) => {
                    let expectations = person.expectations.values_mut();
                    expectations.for_each(|expectation| {
                        expectation.is_open |= expectation.touched_on.contains(&place)
                    });
                    world.restore(place, data);
                    watch.restore(place);
                }
                None => backup = Some((one, history.data.lock().clone())),
            },
        }
        for (place, computer) in world.computers.iter().enumerate() {
            watch.check(&person, place, &computer.history.data.lock())?;
        }
    }
    world.heal(seed.is_multiple_of(2));
    let histories =
        Vec::from_iter(world.computers.iter().map(|computer| computer.history.data.lock().clone()));
    histories.iter().enumerate().try_for_each(|(place, data)| watch.check(&person, place, data))?;
    check_the_end(&person, &histories)
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CLIPLOG_SEEDS").map_or(30, |count| count.parse().unwrap())
}

#[test]
fn all_converge_nothing_forgotten_returns_and_nothing_private_leaves() {
    let failures = Vec::from_iter(seeds().filter_map(|seed| Some((seed, run(seed, None).err()?))).take(5));
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn each_rule_that_is_broken_on_purpose_is_noticed() {
    for (flaw, expected) in [
        (Flaw::TombstonesAreNotLookedUp, "returned"),
        (Flaw::HidesAreNotTaken, "diverged"),
        (Flaw::LosingEditsAreDropped, "diverged"),
        (Flaw::CredentialsMayLeave, "leaked"),
        (Flaw::EvictionForgets, "lost"),
    ] {
        let is_noticed = |seed| run(seed, Some(flaw)).is_err_and(|fault| fault.starts_with(expected));
        assert!(seeds().any(is_noticed), "{flaw:?}");
    }
}

#[test]
fn the_mailbox_is_left_with_a_card_for_each_device() {
    let (mut person, mut random) = (Person::default(), Rng::with_seed(1));
    let mut world = World::paired(vec![Data::default(); 3]);
    for step in 0..90 {
        let history = world.computers[step % 3].history.clone();
        person.act(step % 3, &mut history.data.lock(), history.now(), &mut random);
        world.visit_mailbox(random.usize(..3));
    }
    world.heal(true);
    let names = world.mailbox.names();
    assert!(names.len() == 3 && names.iter().all(|name| name.contains("-card-")), "{names:?}");
}

/// A second sweep would put the entries that the first had not reached before the newest.
#[test]
fn threads_that_meet_a_new_pairing_together_start_one_sweep() {
    for seed in 0..50 {
        let (mut person, mut random) = (Person::default(), Rng::with_seed(seed));
        let mut data = Data::default();
        (1..20).for_each(|time| person.act(0, &mut data, time, &mut random));
        let count = data.entries.len() as u64;
        let world = World::paired(vec![data, Data::default()]);
        let Computer { history, device, .. } = &world.computers[0];
        thread::scope(|scope| {
            let gate = history.data.lock();
            for _ in 0..4 {
                scope.spawn(|| device.number_changes().unwrap());
            }
            thread::sleep(Duration::from_millis(5));
            MutexGuard::unlock_fair(gate);
        });
        assert_eq!(device.head().unwrap()[Stream::Entries], count, "seed {seed}");
    }
}
