//! What must hold, during a run and once every device has heard every other.

use std::collections::{BTreeMap, BTreeSet};

use super::person::{Person, subject_of};
use crate::memory::{Data, text};

pub type Verdict = Result<(), String>;

fn require(holds: bool, what: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(what()) }
}

/// Remembers which forgotten copies each device has been without.
#[derive(Default)]
pub struct Watch {
    held: BTreeSet<(usize, String)>,
    erased: BTreeSet<(usize, String)>,
}

impl Watch {
    pub fn check(&mut self, person: &Person, place: usize, data: &Data) -> Verdict {
        let leaks = data.leaks.lock().clone();
        require(leaks.is_empty(), || format!("leaked: {leaks:?}"))?;
        let held = BTreeSet::from_iter(data.entries.values().map(subject_of));
        for (subject, story) in &person.stories {
            let (key, is_held) = ((place, subject.clone()), held.contains(&**subject));
            let is_forgotten = story.is_forgotten && !story.is_open;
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
fn looks(data: &Data, person: &Person) -> Vec<String> {
    let is_shared = |subject: &str| !subject.starts_with("secret") && !person.stories[subject].is_withdrawn;
    let shown = data.entries.values().filter(|entry| !entry.is_hidden && is_shared(subject_of(entry)));
    let mut looks = Vec::from_iter(shown.map(|entry| {
        let values = BTreeSet::from_iter(entry.body.values().map(text));
        format!("{} of {values:?}, {} times, {:?}", text(&entry.body.value), entry.copies, entry.body.pin)
    }));
    looks.extend(data.variables.values().map(|(body, _)| format!("{} = {}", body.name, body.texts[0].text)));
    looks.sort();
    looks
}

pub fn check_the_end(person: &Person, histories: &[Data]) -> Verdict {
    let expected = looks(&histories[0], person);
    for (place, data) in histories.iter().enumerate() {
        let (own, is_small) = (looks(data, person), data.refused.is_some());
        let agrees = if is_small { own.iter().all(|look| expected.contains(look)) } else { own == expected };
        let differences = || {
            BTreeSet::from_iter(&own)
                .symmetric_difference(&BTreeSet::from_iter(&expected))
                .map(|look| look.to_string())
                .collect::<Vec<_>>()
        };
        require(agrees, || format!("diverged: 0 and {place}: {:?}", differences()))?;
        check_stories(person, place, data)?;
    }
    Ok(())
}

fn check_stories(person: &Person, place: usize, data: &Data) -> Verdict {
    let held = BTreeMap::from_iter(data.entries.values().map(|entry| (subject_of(entry), entry)));
    for (subject, story) in person.stories.iter().filter(|(_, story)| !story.is_open) {
        let entry = held.get(&**subject);
        let fault = |what: &str| format!("{what}: {subject} on {place}");
        if story.is_forgotten {
            require(entry.is_none(), || fault("returned"))?;
        } else if subject.starts_with("secret") || story.is_withdrawn {
            require(entry.is_some() == (place == story.home), || fault("not at home alone"))?;
        } else if story.was_hidden {
            require(story.was_unhidden || entry.is_none_or(|entry| entry.is_hidden), || fault("not hidden"))?;
        } else if data.refused.is_none() {
            let values = entry
                .map(|entry| BTreeSet::from_iter(entry.body.values().map(|value| text(value).to_owned())));
            require(values.as_ref() == Some(&story.values), || fault("lost"))?;
        } else if subject.starts_with("refused") {
            require(entry.is_none(), || fault("not refused"))?;
        }
    }
    Ok(())
}
