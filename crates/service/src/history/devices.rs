//! What the history knows of sync without asking it: this device's name, and its latest copy.

use std::collections::HashMap;

use cliplog_store::{BlobId, Entry, EntryId, MasterKey, Micros, Snapshot};
use cliplog_text::fold::fold;
use parking_lot::Mutex;

use crate::hashing::first_u64;

pub(crate) struct Devices {
    /// Empty while sync is off.
    own_name: Mutex<String>,
    /// With the time at which it was made.
    latest_copy: Mutex<Option<(EntryId, Micros)>>,
    name_key: [u8; 32],
}

impl Devices {
    pub fn new(master: &MasterKey) -> Self {
        let name_key = master.derive("cliplog 2 name of a variable");
        Self { own_name: Mutex::default(), latest_copy: Mutex::default(), name_key }
    }

    pub fn own_name(&self) -> String {
        self.own_name.lock().clone()
    }

    pub fn set_own_name(&self, name: &str) {
        name.clone_into(&mut self.own_name.lock());
    }

    pub(super) fn note_copy(&self, id: EntryId, at: Micros) {
        *self.latest_copy.lock() = Some((id, at));
    }

    /// It is passed on as fresh, unless a later one has been made here.
    pub(super) fn note_copy_from_elsewhere(&self, id: EntryId, at: Micros) {
        let mut latest = self.latest_copy.lock();
        if latest.is_none_or(|(_, latest_at)| latest_at <= at) {
            *latest = Some((id, at));
        }
    }

    /// `None` unless the entry is the latest copy.
    pub(super) fn time_of_latest(&self, id: EntryId) -> Option<Micros> {
        self.latest_copy.lock().filter(|&(latest, _)| latest == id).map(|(_, at)| at)
    }

    /// Stands for a variable in rows that are not sealed.
    pub(super) fn key_of_name(&self, name: &str) -> u64 {
        first_u64(blake3::keyed_hash(&self.name_key, name.as_bytes()))
    }
}

/// Passes the entries that were copied on a device whose name holds a text.
pub(super) struct DeviceFilter {
    wanted: String,
    /// By the label of the name. This device has none.
    answers: Mutex<HashMap<Option<BlobId>, bool>>,
}

impl DeviceFilter {
    pub fn new(wanted: &str, devices: &Devices) -> Self {
        let wanted = fold(wanted).to_string();
        let is_this_device = fold(&devices.own_name()).contains(&wanted);
        Self { wanted, answers: Mutex::new(HashMap::from([(None, is_this_device)])) }
    }

    pub fn passes(&self, snapshot: &Snapshot, entry: &Entry) -> bool {
        let name = || snapshot.label(entry.device?);
        let is_wanted = || name().is_some_and(|name| fold(&name).contains(&self.wanted));
        *self.answers.lock().entry(entry.device).or_insert_with(is_wanted)
    }
}
