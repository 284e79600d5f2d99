//! What is known of an item beside its content, and how two such states merge.

use std::collections::{BTreeMap, BTreeSet};

use cliplog_protocol::time::Micros;
use serde::{Deserialize, Serialize};

/// Stands for a device: the start of its key.
pub type Writer = u64;

/// It tells nothing of the content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ItemId {
    /// Random for each run of a daemon, so that a restored history gives no id twice.
    pub(crate) prefix: u64,
    pub(crate) number: u64,
}

/// Orders the changes to one part of an item. The default stands for none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp {
    time: Micros,
    writer: Writer,
}

impl Stamp {
    /// A change wins over the one that it replaces, whatever the clocks say.
    pub fn advance(&mut self, time: Micros, writer: Writer) {
        *self = Self { time: time.max(self.time.saturating_add(1)), writer };
    }
}

/// Unhiding undoes only the hides that its device had seen.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Hiding {
    hides: BTreeMap<Writer, Micros>,
    undone: BTreeMap<Writer, Micros>,
}

impl Hiding {
    pub fn is_hidden(&self) -> bool {
        self.hides.iter().any(|(writer, at)| self.undone.get(writer).is_none_or(|undone| undone < at))
    }

    pub fn was_ever_hidden(&self) -> bool {
        !self.hides.is_empty()
    }

    pub fn hide(&mut self, time: Micros, writer: Writer) {
        let last = self.hides.entry(writer).or_default();
        *last = time.max(last.saturating_add(1));
    }

    pub fn unhide(&mut self) {
        self.undone = self.hides.clone();
    }
}

/// The part of a state that travels even where the content does not.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    /// More than one where the same thing was made on several devices.
    pub ids: BTreeSet<ItemId>,
    pub hiding: Hiding,
}

impl Marks {
    pub fn merge(&mut self, other: &Self) {
        self.ids.extend(&other.ids);
        keep_highest(&mut self.hiding.hides, &other.hiding.hides);
        keep_highest(&mut self.hiding.undone, &other.hiding.undone);
    }
}

/// The part of a state that says how new the content is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Versions {
    pub value: Stamp,
    pub copy: Stamp,
    pub details: Stamp,
    pub pin: Stamp,
    pub expiry: Stamp,
    /// How often it was copied on each device.
    pub copies: BTreeMap<Writer, u64>,
}

impl Versions {
    pub fn merge(&mut self, other: &Self) {
        self.value = self.value.max(other.value);
        self.copy = self.copy.max(other.copy);
        self.details = self.details.max(other.details);
        self.pin = self.pin.max(other.pin);
        self.expiry = self.expiry.max(other.expiry);
        keep_highest(&mut self.copies, &other.copies);
    }

    pub fn copy_count(&self) -> u64 {
        self.copies.values().fold(0, |sum, &count| u64::saturating_add(sum, count))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub marks: Marks,
    pub versions: Versions,
}

/// Why an item was erased. A later variant takes the place of an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cause {
    /// It spares the owner's pin.
    Expired,
    /// By a guest. It spares the owner's pin, and what is hidden.
    Deleted,
    /// It holds a credential, and stays only on the devices where it was made.
    Withdrawn,
    Forgotten,
}

fn keep_highest<T: Ord + Copy>(own: &mut BTreeMap<Writer, T>, other: &BTreeMap<Writer, T>) {
    for (&writer, &value) in other {
        let known = own.entry(writer).or_insert(value);
        *known = value.max(*known);
    }
}
