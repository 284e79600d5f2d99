//! Format 1's records, frozen. Its events stay in the log as they were written, and are read here.
//!
//! The enums that it shares with later formats, such as `Origin`, only ever gain variants at their ends.

use cliplog_formats::{Encoding, Kind};
use serde::Deserialize;

use super::event::{self as current, Actor, BlobId, Device, Origin, Shelf, Stamp};
use crate::error::Result;

pub(super) const VERSION: u8 = 1;
pub(super) const COUNTERS_KEY: u8 = 0;

#[derive(Default, Deserialize)]
pub(super) struct Counters {
    pub last_id: u64,
    pub last_event: u64,
    pub last_time: i64,
    _weight: u64,
    pub served: Option<u64>,
}

#[derive(Deserialize)]
struct Event {
    at: i64,
    previous: Option<u64>,
    change: Change,
}

/// A row of `entries`. Only a rescue reads one, since a migration makes them anew.
#[derive(Deserialize)]
pub(super) struct Entry {
    pub id: u64,
    pub parts: Vec<Part>,
    pub kind: Kind,
    pub app: Option<BlobId>,
    pub copied_at: i64,
    pub first_copied_at: i64,
    pub copy_count: u64,
    pub pinned: bool,
    pub hidden: bool,
    pub expires_at: Option<i64>,
    pub recognised: Option<Part>,
    /// Each with the time at which it was replaced.
    pub earlier: Vec<(Vec<Part>, i64)>,
    _retired: Vec<BlobId>,
    pub last_event: u64,
    _events: u64,
}

#[derive(Deserialize)]
pub(super) struct Part {
    encoding: Encoding,
    blob: BlobId,
    size: u32,
}

#[derive(Deserialize)]
enum Change {
    Added {
        id: u64,
        origin: Origin,
        parts: Vec<Part>,
        kind: Kind,
        app: Option<BlobId>,
        copied_at: Option<i64>,
        first_copied_at: Option<i64>,
        copy_count: u64,
    },
    CopiedAgain {
        id: u64,
        origin: Origin,
        app: Option<BlobId>,
        copied_at: Option<i64>,
    },
    Edited {
        id: u64,
        parts: Vec<Part>,
        kind: Kind,
        replaced_at: Option<i64>,
    },
    Pinned {
        id: u64,
        pinned: bool,
    },
    Hidden {
        id: u64,
        hidden: bool,
    },
    Expires {
        id: u64,
        at: i64,
    },
    Recognised {
        id: u64,
        text: Part,
    },
    Defined {
        shelf: Shelf,
        name: BlobId,
        body: BlobId,
    },
    Noted {
        body: BlobId,
    },
}

/// Format 1 knew one device and one clock, and did not note who acted.
pub(super) fn decode_event(number: u64, bytes: &[u8]) -> Result<current::Event> {
    let Event { at, previous, change } = postcard::from_bytes(bytes)?;
    let stamp = Stamp { device: Device::default(), sequence: number, clock: at, wall: at };
    Ok(current::Event { at, stamp, actor: Actor::Owner, previous, change: change.into() })
}

impl From<Part> for current::Part {
    fn from(Part { encoding, blob, size }: Part) -> Self {
        Self { encoding, blob, size }
    }
}

impl From<Change> for current::Change {
    fn from(change: Change) -> Self {
        let convert = |parts: Vec<Part>| parts.into_iter().map(Into::into).collect();
        match change {
            Change::Added { id, origin, parts, kind, app, copied_at, first_copied_at, copy_count } => {
                let parts = convert(parts);
                Self::Added { id, origin, parts, kind, app, copied_at, first_copied_at, copy_count }
            }
            Change::CopiedAgain { id, origin, app, copied_at } => {
                Self::CopiedAgain { id, origin, app, copied_at }
            }
            Change::Edited { id, parts, kind, replaced_at } => {
                Self::Edited { id, parts: convert(parts), kind, replaced_at }
            }
            Change::Pinned { id, pinned } => Self::Pinned { id, pinned },
            Change::Hidden { id, hidden } => Self::Hidden { id, hidden },
            Change::Expires { id, at } => Self::Expires { id, at },
            Change::Recognised { id, text } => Self::Recognised { id, text: text.into() },
            Change::Defined { shelf, name, body } => Self::Defined { shelf, name, body },
            Change::Noted { body } => Self::Noted { body },
        }
    }
}
