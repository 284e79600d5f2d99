//! A history in memory, with a clock of its own. It guards nothing itself, so that the merge rules must.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use cliplog_formats::Encoding;
use cliplog_protocol::time::Micros;
use cliplog_protocol::{Error, Result};
use parking_lot::Mutex;

use crate::merge::{
    Body, Change, EntryBody, Facts, Key, Reach, Source, Target, Update, Value, VariableBody, Visit,
};
use crate::replica::{Network, Replica};

/// A rule that is broken on purpose, to show that the checks notice.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flaw {
    TombstonesAreNotLookedUp,
    HidesAreNotTaken,
    LosingEditsAreDropped,
    CredentialsMayLeave,
    EvictionForgets,
}

#[derive(Clone)]
pub struct Entry {
    pub body: EntryBody,
    pub copies: u64,
    pub is_hidden: bool,
}

#[derive(Clone, Default)]
pub struct Data {
    pub entries: BTreeMap<u64, Entry>,
    pub variables: BTreeMap<u64, (VariableBody, Micros)>,
    pub last_id: u64,
    pub changes: BTreeMap<u64, Change>,
    /// The texts that were found to hold a credential after they were copied.
    pub found_secret: BTreeSet<String>,
    /// The texts that a forget trigger of this device matches start with this.
    pub refused: Option<&'static str>,
    pub flaw: Option<Flaw>,
    /// What was given out and should not have been.
    pub leaks: Arc<Mutex<Vec<String>>>,
    rows: BTreeMap<Vec<u8>, Vec<u8>>,
    state: Option<Vec<u8>>,
    is_tracking: bool,
}

pub struct MemoryReplica {
    pub data: Mutex<Data>,
    pub time: Arc<AtomicI64>,
    pub skew: AtomicI64,
    /// The daemon is killed at the write that takes this to zero.
    pub writes_left: AtomicI64,
}

pub fn value(text: &str) -> Value {
    vec![(Encoding::Utf8, text.as_bytes().to_vec().into())]
}

pub fn text(value: &Value) -> &str {
    value.first().and_then(|(_, bytes)| str::from_utf8(bytes).ok()).unwrap_or_default()
}

fn digest(value: &impl std::fmt::Debug) -> u64 {
    u64::from_le_bytes(blake3::hash(format!("{value:?}").as_bytes()).as_bytes().as_chunks().0[0])
}

impl Data {
    pub fn is_secret(&self, text: &str) -> bool {
        text.starts_with("secret") || self.found_secret.contains(text)
    }

    pub fn variable_key(name: &str) -> u64 {
        digest(&name)
    }

    pub fn copy(&mut self, copied: &str, now: Micros) {
        let id = self.holder_of(&value(copied)).unwrap_or_else(|| {
            self.last_id += 1;
            let body = EntryBody { value: value(copied), first_copied_at: now, ..EntryBody::default() };
            self.entries.insert(self.last_id, Entry { body, copies: 0, is_hidden: false });
            self.last_id
        });
        let entry = self.entries.get_mut(&id).unwrap();
        entry.copies = entry.copies.saturating_add(1);
        entry.body.copied_at = now;
        self.note(Change::Entry(id));
    }

    pub fn forget(&mut self, id: u64) {
        self.entries.remove(&id);
        self.note(Change::Forgotten(id));
    }

    pub fn note(&mut self, change: Change) {
        let (Change::Entry(id) | Change::Forgotten(id) | Change::Expired(id) | Change::Deleted(id)) = change
        else {
            self.changes.insert(u64::MAX, change);
            return;
        };
        self.changes.insert(id, change);
    }

    pub fn holder_of(&self, wanted: &Value) -> Option<u64> {
        self.entries.iter().find(|(_, entry)| entry.body.value == *wanted).map(|(&id, _)| id)
    }
}

impl Source for Data {
    fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        let is_overlooked = self.flaw == Some(Flaw::TombstonesAreNotLookedUp) && key[0] == b'e';
        Ok(self.rows.get(key).filter(|_| !is_overlooked).cloned())
    }

    fn visit_rows(&self, keys: Range<&[u8]>, visit: Visit) -> Result<()> {
        for (key, row) in self.rows.range(keys.start.to_vec()..keys.end.to_vec()).rev() {
            if !visit(key, row)? {
                break;
            }
        }
        Ok(())
    }

    fn has_changes(&self) -> Result<bool> {
        Ok(!self.changes.is_empty())
    }

    fn has_change_to(&self, key: Key) -> Result<bool> {
        Ok(self.changes.contains_key(&if let Key::Entry(id) = key { id } else { u64::MAX }))
    }

    fn edition(&self) -> u64 {
        self.found_secret.len() as u64
    }

    fn outgoing(&self, key: Key) -> Result<Option<Body>> {
        if let Key::Entry(id) = key
            && let Some(entry) = self.entries.get(&id)
            && (entry.is_hidden || self.is_secret(text(&entry.body.value)))
        {
            self.leaks.lock().push(text(&entry.body.value).to_owned());
        }
        self.body(key)
    }
}

impl Target for Data {
    fn set_row(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        match value {
            Some(value) => self.rows.insert(key.into(), value.into()),
            None => self.rows.remove(key),
        };
        Ok(())
    }

    fn take_change(&mut self) -> Result<Option<Change>> {
        Ok(self.changes.pop_first().map(|(id, change)| match change {
            Change::Entry(_)
                if self.flaw == Some(Flaw::EvictionForgets) && !self.entries.contains_key(&id) =>
            {
                Change::Forgotten(id)
            }
            _ => change,
        }))
    }

    fn entry_count(&self) -> Result<u64> {
        Ok(self.entries.len() as u64)
    }

    fn entry_before(&self, place: Option<(Micros, u64)>) -> Result<Option<(Micros, u64)>> {
        Ok(self.entries.range(..place.map_or(u64::MAX, |(_, id)| id)).next_back().map(|(&id, _)| (0, id)))
    }

    fn variables(&self) -> Result<Vec<Key>> {
        Ok(self.variables.keys().copied().map(Key::Variable).collect())
    }

    fn holds(&self, key: Key) -> Result<bool> {
        Ok(self.body(key)?.is_some())
    }

    fn facts(&self, key: Key) -> Result<Option<Facts>> {
        let of_entry = |Entry { body, copies, is_hidden }: &Entry| {
            let is_private =
                self.is_secret(text(&body.value)) && self.flaw != Some(Flaw::CredentialsMayLeave);
            Facts {
                value: body.earlier.len() as u64,
                details: 0,
                pin: body.pin.as_ref().map_or(0, digest),
                expiry: body.expires_at.map_or(0, i64::cast_unsigned),
                copies: *copies,
                changed_at: body.earlier.last().map_or(0, |(_, at)| *at),
                copied_at: body.copied_at,
                is_hidden: *is_hidden,
                is_pinned_by_owner: body.pin.is_some(),
                reach: if is_private { Reach::Private } else { Reach::Everywhere },
            }
        };
        let of_variable = |(body, changed_at): &(VariableBody, Micros)| Facts {
            value: digest(&Vec::from_iter(body.texts.iter().map(|text| &text.text))),
            changed_at: *changed_at,
            reach: Reach::Everywhere,
            ..Facts::default()
        };
        Ok(match key {
            Key::Entry(id) => self.entries.get(&id).map(of_entry),
            Key::Variable(key) => self.variables.get(&key).map(of_variable),
            Key::Absent(_) => None,
        })
    }

    fn body(&self, key: Key) -> Result<Option<Body>> {
        Ok(match key {
            Key::Entry(id) => self.entries.get(&id).map(|entry| Body::Entry(entry.body.clone().into())),
            Key::Variable(key) => self.variables.get(&key).map(|(body, _)| Body::Variable(body.clone())),
            Key::Absent(_) => None,
        })
    }

    fn twin(&self, body: &Body) -> Result<Option<Key>> {
        Ok(match body {
            Body::Entry(entry) => self.holder_of(&entry.value).map(Key::Entry),
            Body::Variable(variable) => Some(Self::variable_key(&variable.name))
                .filter(|key| self.variables.contains_key(key))
                .map(Key::Variable),
        })
    }

    fn add(&mut self, body: Body, copies: u64) -> Result<Option<Key>> {
        Ok(match body {
            Body::Entry(body) if self.refused.is_some_and(|start| text(&body.value).starts_with(start)) => {
                None
            }
            Body::Entry(body) => {
                self.last_id += 1;
                self.entries.insert(self.last_id, Entry { body: *body, copies, is_hidden: false });
                Some(Key::Entry(self.last_id))
            }
            Body::Variable(body) => {
                let key = Self::variable_key(&body.name);
                self.variables.insert(key, (body, 0));
                Some(Key::Variable(key))
            }
        })
    }

    fn update(&mut self, id: u64, update: Update) -> Result<bool> {
        let Entry { body, copies, .. } = self.entries.get_mut(&id).unwrap();
        if let Some((value, at)) = update.value {
            let before = std::mem::replace(&mut body.value, value);
            body.earlier.push((before, at));
        }
        if self.flaw != Some(Flaw::LosingEditsAreDropped) {
            body.earlier.extend(update.earlier);
        }
        *copies = update.copies.map_or(*copies, |copies| copies.count);
        body.pin = update.pin.unwrap_or(body.pin.take());
        body.expires_at = update.expires_at.or(body.expires_at);
        Ok(true)
    }

    fn set_hidden(&mut self, id: u64, is_hidden: bool) -> Result<()> {
        if self.flaw != Some(Flaw::HidesAreNotTaken) {
            self.entries.get_mut(&id).unwrap().is_hidden = is_hidden;
        }
        Ok(())
    }

    fn erase(&mut self, keys: &[Key]) -> Result<()> {
        self.entries.retain(|&id, _| !keys.contains(&Key::Entry(id)));
        self.variables.retain(|&key, _| !keys.contains(&Key::Variable(key)));
        Ok(())
    }

    fn discard(&mut self, key: Key) -> Result<()> {
        self.erase(&[key])
    }
}

impl MemoryReplica {
    pub fn new(data: Data, time: Arc<AtomicI64>) -> Self {
        Self { data: Mutex::new(data), time, skew: AtomicI64::new(0), writes_left: AtomicI64::new(i64::MAX) }
    }

    fn commit(&self, work: impl FnOnce(&mut Data) -> Result<()>) -> Result<()> {
        if self.writes_left.fetch_sub(1, Ordering::Relaxed) <= 0 {
            return Err(Error::storage("killed"));
        }
        work(&mut self.data.lock())
    }
}

impl Replica for MemoryReplica {
    fn now(&self) -> Micros {
        self.time.fetch_add(1, Ordering::Relaxed) + self.skew.load(Ordering::Relaxed)
    }

    fn network(&self) -> Network {
        Network { listen: ([127, 0, 0, 1], 0).into(), discovery: false, relay: None }
    }

    fn read(&self, work: &mut dyn FnMut(&dyn Source) -> Result<()>) -> Result<()> {
        work(&*self.data.lock())
    }

    fn write(&self, work: &mut dyn FnMut(&mut dyn Target) -> Result<()>) -> Result<()> {
        self.commit(|data| work(data))
    }

    fn load_state(&self) -> Result<Option<Vec<u8>>> {
        Ok(self.data.lock().state.clone())
    }

    fn save_state(&self, state: &[u8]) -> Result<()> {
        self.commit(|data| {
            data.state = Some(state.into());
            Ok(())
        })
    }

    fn is_tracking(&self) -> Result<bool> {
        Ok(self.data.lock().is_tracking)
    }

    fn set_tracking(&self, is_on: bool) -> Result<()> {
        self.commit(|data| {
            data.is_tracking = is_on;
            Ok(())
        })
    }

    fn set_name(&self, _: &str) {}

    fn hold_limits(&self) {}

    fn release_limits(&self) {}

    fn change_count(&self) -> u64 {
        0
    }

    fn await_change(&self, _: u64, _: Duration) {
        std::thread::sleep(Duration::from_millis(50));
    }

    fn wake(&self) {}
}
