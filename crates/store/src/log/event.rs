//! The log's records. They hold references, never content.
//!
//! postcard stores fields and variants by position: within a format version, only append variants.

use cliplog_formats::{Encoding, Kind};
use serde::{Deserialize, Serialize};

use crate::clock::{Micros, SECOND};

/// An entry's small number, which holds on this device only.
pub type EntryId = u64;

/// A stored run of bytes, which any number of events may share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlobId(pub(crate) u32);

/// Stands for a device's random id, which would otherwise be most of an event.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Device(pub(crate) u32);

/// Names an entry on every device, by the event that added it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GlobalId {
    pub device: Device,
    pub sequence: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// When it entered this log. Each event is later than the one before.
    pub at: Micros,
    pub stamp: Stamp,
    pub actor: Actor,
    /// The number of the last event about the same entry.
    pub(crate) previous: Option<u64>,
    pub change: Change,
}

/// Where and when an event first happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub device: Device,
    /// Rises with each event of the device. Erased events leave gaps.
    pub sequence: u64,
    /// The device's hybrid clock, which gives the order.
    pub clock: Micros,
    /// What the device's wall clock said, which may be out of order.
    pub wall: Micros,
}

/// On whose behalf something was done. What is copied on the desktop is the owner's doing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Actor {
    #[default]
    Owner,
    Guest,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Copied,
    Written,
    Imported,
    /// It came from another device. The fields are as in [`Change::Merged`].
    Synced {
        device: Option<BlobId>,
        place: Micros,
    },
}

impl Origin {
    pub(crate) fn device(self) -> Option<BlobId> {
        if let Self::Synced { device, .. } = self { device } else { None }
    }
}

/// A namespace of named values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shelf {
    Variables,
    Secrets,
    /// Rules that guests may see and edit.
    SharedRules,
    OwnerRules,
    Settings,
}

/// A stored representation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Part {
    pub encoding: Encoding,
    pub blob: BlobId,
    pub size: u32,
}

/// A type that only its application understands. It plays no part in finding duplicates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppFormat {
    pub name: BlobId,
    pub blob: BlobId,
    pub size: u32,
}

/// Something that is worked out from an entry's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Derivation {
    RecognisedText,
    Preview,
    Thumbnail,
    Vector,
}

/// Times are `None` where they are the event's own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Added {
        id: EntryId,
        origin: Origin,
        parts: Vec<Part>,
        kind: Kind,
        app: Option<BlobId>,
        copied_at: Option<Micros>,
        first_copied_at: Option<Micros>,
        copy_count: u64,
    },
    CopiedAgain {
        id: EntryId,
        origin: Origin,
        app: Option<BlobId>,
        copied_at: Option<Micros>,
    },
    Edited {
        id: EntryId,
        parts: Vec<Part>,
        kind: Kind,
        replaced_at: Option<Micros>,
    },
    Pinned {
        id: EntryId,
        pinned: bool,
    },
    Hidden {
        id: EntryId,
        hidden: bool,
    },
    Expires {
        id: EntryId,
        at: Micros,
    },
    /// What text recognition found in the entry's image. Finding nothing is a `Derived` event.
    Recognised {
        id: EntryId,
        text: Part,
    },
    Defined {
        shelf: Shelf,
        name: BlobId,
        body: BlobId,
    },
    /// Something that happened and changes no projection, in the caller's own encoding.
    Noted {
        body: BlobId,
    },
    /// A tombstone. It holds neither content nor a hash of content.
    Forgotten {
        entries: Vec<GlobalId>,
    },
    /// A pin's name, and its place among the pins.
    Arranged {
        id: EntryId,
        name: Option<BlobId>,
        position: Option<u64>,
    },
    /// The address of the page that the copy came from.
    Sourced {
        id: EntryId,
        address: BlobId,
    },
    Attached {
        id: EntryId,
        formats: Vec<AppFormat>,
    },
    /// With no value, the work has failed.
    Derived {
        id: EntryId,
        what: Derivation,
        value: Option<BlobId>,
    },
    /// Whether guests may read the entry unmasked.
    Allowed {
        id: EntryId,
        allowed: bool,
    },
    /// The entry's copies, with those on other devices counted in.
    Merged {
        id: EntryId,
        /// The name of the device of the last copy, unless that is this one.
        device: Option<BlobId>,
        app: Option<BlobId>,
        copied_at: Micros,
        first_copied_at: Micros,
        copy_count: u64,
        place: Micros,
    },
    /// An earlier value that the entry had on another device only.
    Superseded {
        id: EntryId,
        parts: Vec<Part>,
        replaced_at: Micros,
    },
}

impl Change {
    pub fn entry(&self) -> Option<EntryId> {
        match *self {
            Self::Added { id, .. }
            | Self::CopiedAgain { id, .. }
            | Self::Edited { id, .. }
            | Self::Pinned { id, .. }
            | Self::Hidden { id, .. }
            | Self::Expires { id, .. }
            | Self::Recognised { id, .. }
            | Self::Arranged { id, .. }
            | Self::Sourced { id, .. }
            | Self::Attached { id, .. }
            | Self::Derived { id, .. }
            | Self::Allowed { id, .. }
            | Self::Merged { id, .. }
            | Self::Superseded { id, .. } => Some(id),
            Self::Defined { .. } | Self::Noted { .. } | Self::Forgotten { .. } => None,
        }
    }
}

impl Event {
    /// The time of day at which it happened. While the two clocks agree, the one that only rises is taken.
    pub fn time(&self) -> Micros {
        let Stamp { clock, wall, .. } = self.stamp;
        if clock.saturating_sub(wall) > SECOND { wall } else { clock }
    }

    /// The time of day of the copy that this event tells of.
    pub(crate) fn copied_at(&self) -> Option<Micros> {
        match self.change {
            Change::Added { copied_at, .. } | Change::CopiedAgain { copied_at, .. } => {
                Some(copied_at.unwrap_or(self.time()))
            }
            Change::Merged { copied_at, .. } => Some(copied_at),
            _ => None,
        }
    }

    /// Where the copy that this event tells of stands in the order of copying.
    pub(crate) fn place(&self) -> Option<Micros> {
        match self.change {
            Change::Added { origin: Origin::Synced { place, .. }, .. } | Change::Merged { place, .. } => {
                Some(place)
            }
            Change::Added { copied_at, .. } | Change::CopiedAgain { copied_at, .. } => {
                Some(copied_at.unwrap_or(self.stamp.clock))
            }
            _ => None,
        }
    }
}
