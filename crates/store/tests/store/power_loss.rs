//! The power fails at each write and sync point.

use std::sync::Arc;

use cliplog_store::search::Pattern;
use cliplog_store::{Result, Store};
use fastrand::Rng;

use crate::common::*;
use crate::forgetting::recoverable;
use crate::unreliable::Unreliable;

/// Counts the steps that were acknowledged.
fn run_steps(disk: Unreliable, done: &mut usize) -> Result<()> {
    let store = Store::open(Arc::new(disk), &master())?;
    let steps: [&dyn Fn() -> Result<()>; 5] = [
        &|| add(&store, "first zanzibar").map(drop),
        &|| add(&store, "second").map(drop),
        &|| index(&store),
        &|| store.write(|batch| batch.forget(1)),
        &|| add(&store, "third").map(drop),
    ];
    for step in steps {
        step()?;
        *done += 1;
    }
    Ok(())
}

#[test]
fn nothing_acknowledged_is_lost_or_comes_back() {
    let both: &[&str] = &["second", "first zanzibar"];
    let states = [&[], &both[1..], both, both, &both[..1], &["third", "second"]];
    let mut random = Rng::with_seed(1);
    for steps_left in 0.. {
        let disk = Unreliable::losing_power_after(steps_left);
        let mut done = 0;
        let outcome = run_steps(disk.clone(), &mut done);
        for _ in 0..3 {
            let survivor = disk.after_the_loss(&mut random);
            let store = Store::open(survivor.clone(), &master())
                .unwrap_or_else(|error| panic!("step {steps_left}: {error}"));
            let texts = texts(&store);
            assert!(
                states[done..].iter().take(2).any(|state| texts == *state),
                "step {steps_left}: {texts:?}"
            );
            assert!(store.verify().unwrap().is_sound(), "step {steps_left}");
            if done >= 3 && !texts.contains(&both[1].into()) {
                assert!(!recoverable(&*survivor, "zanzibar"), "step {steps_left}");
            }
            add(&store, "after the loss").unwrap();
            index(&store).unwrap();
            assert_eq!(
                search(&store, &Pattern::substring("s")).len(),
                1 + texts.iter().filter(|text| text.contains('s')).count()
            );
        }
        if outcome.is_ok() {
            return assert!(steps_left > 30);
        }
    }
}
