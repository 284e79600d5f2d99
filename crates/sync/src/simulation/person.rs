//! What a person does on their devices, and what they may then expect of them.

use std::collections::{BTreeMap, BTreeSet};

use cliplog_protocol::time::Micros;
use fastrand::Rng;

use crate::memory::{Data, Entry, text, value};
use crate::merge::{Change, Pin, VariableBody, VariableText};

/// What has been done to one copy, on any device.
#[derive(Default)]
pub struct Expectation {
    pub home: usize,
    pub values: BTreeSet<String>,
    pub is_forgotten: bool,
    pub is_withdrawn: bool,
    pub was_hidden: bool,
    pub was_unhidden: bool,
    /// It was forgotten and then copied afresh, which is a new entry.
    pub is_revived: bool,
    /// Something was done to it that the rules may settle either way, or that a restore may have lost.
    pub is_open: bool,
    pub touched_on: BTreeSet<usize>,
}

#[derive(Default)]
pub struct Person {
    /// By the text of the copy. An edit adds to that text.
    pub expectations: BTreeMap<String, Expectation>,
    count: u64,
}

pub fn subject_of(entry: &Entry) -> &str {
    text(&entry.body.value).split('/').next().unwrap()
}

impl Person {
    pub fn act(&mut self, place: usize, data: &mut Data, now: Micros, random: &mut Rng) {
        self.count += 1;
        match random.u8(..20) {
            0..4 => self.copy(place, data, &format!("copy {}", self.count), now),
            4 => self.copy(place, data, &format!("secret {}", self.count), now),
            5 => self.copy(place, data, &format!("refused {}", self.count), now),
            6 => self.copy(place, data, &format!("common {}", random.u8(..3)), now),
            7 | 8 => self.change_variable(data, now, random),
            _ => {
                if let Some(&id) = random.choice(data.entries.keys()) {
                    self.change_entry(place, data, id, now, random);
                }
            }
        }
    }

    pub fn copy(&mut self, place: usize, data: &mut Data, copied: &str, now: Micros) {
        if data.refused.is_some_and(|start| copied.starts_with(start)) {
            return;
        }
        data.copy(copied, now);
        let expectation = self
            .expectations
            .entry(copied.into())
            .or_insert_with(|| Expectation { home: place, ..Expectation::default() });
        expectation.values.insert(copied.into());
        expectation.touched_on.insert(place);
        expectation.is_open |= copied.starts_with("common");
    }

    fn change_variable(&mut self, data: &mut Data, now: Micros, random: &mut Rng) {
        let name = format!("name {}", random.u8(..3));
        let key = Data::variable_key(&name);
        if random.u8(..4) == 0 {
            data.variables.remove(&key);
        } else {
            let texts = vec![VariableText { text: format!("value {}", self.count), made_from: Vec::new() }];
            data.variables.insert(key, (VariableBody { name, is_list: false, texts }, now));
        }
        data.note(Change::Variables);
    }

    fn change_entry(&mut self, place: usize, data: &mut Data, id: u64, now: Micros, random: &mut Rng) {
        let entry = data.entries.get_mut(&id).unwrap();
        let subject = subject_of(entry).to_owned();
        let expectation = self.expectations.get_mut(&subject).unwrap();
        let is_plain = subject.starts_with("copy") && !expectation.is_withdrawn;
        let is_untouched_here = !expectation.touched_on.contains(&place);
        let mut change = Change::Entry(id);
        expectation.is_open |= expectation.is_revived;
        match random.u8(..12) {
            0..3 if !expectation.is_withdrawn => {
                let edited = format!("{subject}/{}", self.count);
                let before = std::mem::replace(&mut entry.body.value, value(&edited));
                entry.body.earlier.push((before, now));
                expectation.values.insert(edited);
            }
            3 | 4 => {
                let pin = Pin {
                    is_a_guests: false,
                    name: Some(format!("pin {}", self.count)),
                    position: Some(self.count),
                };
                entry.body.pin = random.bool().then_some(pin);
            }
            5 => entry.copies += 1,
            6 | 7 => {
                entry.is_hidden = !entry.is_hidden;
                *if entry.is_hidden { &mut expectation.was_hidden } else { &mut expectation.was_unhidden } =
                    true;
            }
            8 | 9 => {
                data.forget(id);
                let revives =
                    is_plain && !expectation.is_forgotten && !expectation.is_revived && random.bool();
                expectation.is_forgotten = true;
                expectation.touched_on.insert(place);
                if revives {
                    let touched_on = std::mem::take(&mut expectation.touched_on);
                    *expectation = Expectation {
                        is_revived: true,
                        is_open: expectation.is_open,
                        touched_on,
                        ..Expectation::default()
                    };
                    self.copy(place, data, &subject, now);
                }
                return;
            }
            10 if is_plain
                && expectation.home == place
                && expectation.values.len() == 1
                && !expectation.is_revived =>
            {
                data.found_secret.insert(subject);
                expectation.is_withdrawn = true;
                expectation.touched_on.insert(place);
                return;
            }
            // The device with a forget trigger is also small.
            _ if data.refused.is_some() && is_plain && is_untouched_here => {
                data.entries.remove(&id);
                return data.note(change);
            }
            _ => change = Change::Variables,
        }
        expectation.touched_on.insert(place);
        data.note(change);
    }
}
