//! What the merge rules need of one device's history.

use std::ops::Range;

use cliplog_protocol::Result;
use cliplog_protocol::time::Micros;
use serde::{Deserialize, Serialize};

use super::record::{Body, Details, Pin, Value};
use super::state::ItemId;

/// Names an item on one device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Key {
    Entry(u64),
    Variable(u64),
    /// Only its marks are here, to be passed on.
    Absent(ItemId),
}

impl Key {
    pub(super) fn is_absent(self) -> bool {
        matches!(self, Self::Absent(_))
    }
}

/// What was done on this device.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Change {
    /// It is new, has changed, or was evicted.
    Entry(u64),
    Forgotten(u64),
    Expired(u64),
    /// By a guest.
    Deleted(u64),
    /// To any of them.
    Variables,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    Everywhere,
    /// It is too large, or cannot be read.
    #[default]
    Here,
    /// It holds something that guests get masked.
    Private,
}

/// An item in brief, with nothing of its content. A change shows as a difference between two of these.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// Each of these four changes with what it stands for, and is zero where that was never set.
    pub value: u64,
    pub details: u64,
    pub pin: u64,
    pub expiry: u64,
    pub copies: u64,
    pub changed_at: Micros,
    pub copied_at: Micros,
    pub is_hidden: bool,
    pub is_pinned_by_owner: bool,
    pub reach: Reach,
}

impl Facts {
    pub fn may_leave(&self) -> bool {
        !self.is_hidden && self.reach == Reach::Everywhere
    }
}

/// What an entry takes over from another device.
#[derive(Default)]
pub struct Update {
    /// With the time at which it replaced the present one.
    pub value: Option<(Value, Micros)>,
    pub is_written_by_guest: bool,
    pub earlier: Vec<(Value, Micros)>,
    pub details: Option<Details>,
    pub copies: Option<Copies>,
    pub pin: Option<Option<Pin>>,
    pub expires_at: Option<Micros>,
}

pub struct Copies {
    pub device: String,
    pub app: Option<String>,
    pub last_at: Micros,
    pub first_at: Micros,
    pub count: u64,
    /// When the last copy was made, where it is fresh.
    pub fresh_at: Option<Micros>,
    pub is_a_guests: bool,
}

/// Is given a row's key and value, and says whether to go on.
pub type Visit<'v> = &'v mut dyn FnMut(&[u8], &[u8]) -> Result<bool>;

/// One consistent view of a history, and of the rows that the merge rules keep beside it.
pub trait Source {
    fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>>;
    /// From the highest key down.
    fn visit_rows(&self, keys: Range<&[u8]>, visit: Visit) -> Result<()>;
    fn has_changes(&self) -> Result<bool>;
    /// Whether a change to it waits to be taken.
    fn has_change_to(&self, key: Key) -> Result<bool>;
    /// Changes whenever an item could have another reach.
    fn edition(&self) -> u64;
    /// What may leave of an item: nothing that is hidden, masked or too large.
    fn outgoing(&self, key: Key) -> Result<Option<Body>>;
}

/// A transaction. What is changed through it does not come back as a [`Change`].
pub trait Target: Source {
    /// With no value, the row is removed.
    fn set_row(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<()>;
    /// Entries come in the order in which they were added, and variables last.
    fn take_change(&mut self) -> Result<Option<Change>>;
    fn entry_count(&self) -> Result<u64>;
    /// The place and id of the entry that was copied before, or else of the newest.
    fn entry_before(&self, place: Option<(Micros, u64)>) -> Result<Option<(Micros, u64)>>;
    fn variables(&self) -> Result<Vec<Key>>;
    fn holds(&self, key: Key) -> Result<bool>;
    fn facts(&self, key: Key) -> Result<Option<Facts>>;
    /// For an item that has just come. It may take the sender's word for the reach, as `outgoing` takes none.
    fn facts_on_arrival(&self, key: Key) -> Result<Option<Facts>> {
        self.facts(key)
    }
    /// All of an item, whether or not it may leave.
    fn body(&self, key: Key) -> Result<Option<Body>>;
    /// An entry of the same value, or the variable of the same name.
    fn twin(&self, body: &Body) -> Result<Option<Key>>;
    /// It also replaces a variable. `None` where this device does not keep such a thing.
    fn add(&mut self, body: Body, copy_count: u64) -> Result<Option<Key>>;
    /// Says whether it was taken. One that is refused changes nothing.
    fn update(&mut self, id: u64, update: Update) -> Result<bool>;
    /// An entry that this device's own triggers hide stays hidden.
    fn set_hidden(&mut self, id: u64, is_hidden: bool) -> Result<()>;
    /// What rules made of an entry goes with it.
    fn erase(&mut self, keys: &[Key]) -> Result<()>;
    /// Removes an item that has become part of another.
    fn discard(&mut self, key: Key) -> Result<()>;
}
