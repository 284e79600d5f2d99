//! What a person does on their devices, and what they may then expect of them.

use std::collections::{BTreeMap, BTreeSet};

use cliplog_protocol::time::Micros;
use fastrand::Rng;

use crate::memory::{Data, Entry, text, value};
use crate::merge::{Change, Pin, VariableBody, VariableText};

/// What has been done to one copy, on any device.
#[derive(Default)]
pub struct Story {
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
    pub stories: BTreeMap<String, Story>,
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
        let story =
            self.stories.entry(copied.into()).or_insert_with(|| Story { home: place, ..Story::default() });
        story.values.insert(copied.into());
        story.touched_on.insert(place);
        story.is_open |= copied.starts_with("common");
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
        let story = self.stories.get_mut(&subject).unwrap();
        let is_plain = subject.starts_with("copy") && !story.is_withdrawn;
        let is_untouched_here = !story.touched_on.contains(&place);
        let mut change = Change::Entry(id);
        story.is_open |= story.is_revived;
        match random.u8(..12) {
            0..3 if !story.is_withdrawn => {
                let edited = format!("{subject}/{}", self.count);
                let before = std::mem::replace(&mut entry.body.value, value(&edited));
                entry.body.earlier.push((before, now));
                story.values.insert(edited);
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
                *if entry.is_hidden { &mut story.was_hidden } else { &mut story.was_unhidden } = true;
            }
            8 | 9 => {
                data.forget(id);
                let revives = is_plain && !story.is_forgotten && !story.is_revived && random.bool();
                story.is_forgotten = true;
                story.touched_on.insert(place);
                if revives {
                    let touched_on = std::mem::take(&mut story.touched_on);
                    *story =
                        Story { is_revived: true, is_open: story.is_open, touched_on, ..Story::default() };
                    self.copy(place, data, &subject, now);
                }
                return;
            }
            10 if is_plain && story.home == place && story.values.len() == 1 && !story.is_revived => {
                data.found_out.insert(subject);
                story.is_withdrawn = true;
                story.touched_on.insert(place);
                return;
            }
            // The device with a forget trigger is also small.
            _ if data.refused.is_some() && is_plain && is_untouched_here => {
                data.entries.remove(&id);
                return data.note(change);
            }
            _ => change = Change::Variables,
        }
        story.touched_on.insert(place);
        data.note(change);
    }
}
