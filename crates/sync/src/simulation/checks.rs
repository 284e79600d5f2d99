//! What must hold, during a run and once every device has heard every other.

use std::collections::{BTreeMap, BTreeSet};

use super::person::{Person, subject_of};
use crate::memory::{Data, text};

pub type Outcome = Result<(), String>;

fn require(holds: bool, what: impl FnOnce() -> String) -> Outcome {
    if holds { Ok(()) } else { Err(what()) }
}

/// Remembers which forgotten copies each device has been without.
#[derive(Default)]
pub struct Watch {
    held: BTreeSet<(usize, String)>,
    erased: BTreeSet<(usize, String)>,
}

impl Watch {
    pub fn check(&mut self, person: &Person, place: usize, data: &Data) -> Outcome {
        let leaks = data.leaks.lock().clone();
        require(leaks.is_empty(), || format!("leaked: {leaks:?}"))?;
        let held = BTreeSet::from_iter(data.entries.values().map(subject_of));
        for (subject, expectation) in &person.expectations {
            let (key, is_held) = ((place, subject.clone()), held.contains(&**subject));
            let is_forgotten = expectation.is_forgotten && !expectation.is_open;
            let has_returned = is_forgotten && is_held && self.erased.contains(&key);
            require(!has_returned, || format!("returned: {subject} on {place}"))?;
            if is_held {
                self.held.insert(key);
            } else if self.held.remove(&key) && is_forgotten && data.refused.is_none() {
                self.erased.insert(key);
            }
        }
        Ok(())
    }

    pub fn restore(&mut self, place: usize) {
        self.held.retain(|(own, _)| *own != place);
        self.erased.retain(|(own, _)| *own != place);
    }
}

/// All that a person sees of what is neither hidden nor private.
fn visible(data: &Data, person: &Person) -> Vec<String> {
    let is_shared =
        |subject: &str| !subject.starts_with("secret") && !person.expectations[subject].is_withdrawn;
    let shown = data.entries.values().filter(|entry| !entry.is_hidden && is_shared(subject_of(entry)));
    let mut visible = Vec::from_iter(shown.map(|entry| {
        let values = BTreeSet::from_iter(entry.body.values().map(text));
        format!("{} of {values:?}, {} times, {:?}", text(&entry.body.value), entry.copies, entry.body.pin)
    }));
    visible
        .extend(data.variables.values().map(|(body, _)| format!("{} = {}", body.name, body.texts[0].text)));
    visible.sort();
    visible
}

pub fn check_the_end(person: &Person, histories: &[Data]) -> Outcome {
    let expected = visible(&histories[0], person);
    for (place, data) in histories.iter().enumerate() {
        let (own, is_small) = (visible(data, person), data.refused.is_some());
        let agrees = if is_small { own.iter().all(|line| expected.contains(line)) } else { own == expected };
        let differences = || {
            BTreeSet::from_iter(&own)
                .symmetric_difference(&BTreeSet::from_iter(&expected))
                .map(|line| line.to_string())
                .collect::<Vec<_>>()
        };
        require(agrees, || format!("diverged: 0 and {place}: {:?}", differences()))?;
        check_expectations(person, place, data)?;
    }
    Ok(())
}

fn check_expectations(person: &Person, place: usize, data: &Data) -> Outcome {
    let held = BTreeMap::from_iter(data.entries.values().map(|entry| (subject_of(entry), entry)));
    for (subject, expectation) in person.expectations.iter().filter(|(_, expectation)| !expectation.is_open) {
        let entry = held.get(&**subject);
        let fault = |what: &str| format!("{what}: {subject} on {place}");
        if expectation.is_forgotten {
            require(entry.is_none(), || fault("returned"))?;
        } else if subject.starts_with("secret") || expectation.is_withdrawn {
            require(entry.is_some() == (place == expectation.home), || fault("not at home alone"))?;
        } else if expectation.was_hidden {
            require(expectation.was_unhidden || entry.is_none_or(|entry| entry.is_hidden), || {
                fault("not hidden")
            })?;
        } else if data.refused.is_none() {
            let values = entry
                .map(|entry| BTreeSet::from_iter(entry.body.values().map(|value| text(value).to_owned())));
            require(values.as_ref() == Some(&expectation.values), || fault("lost"))?;
        } else if subject.starts_with("refused") {
            require(entry.is_none(), || fault("not refused"))?;
        }
    }
    Ok(())
}
