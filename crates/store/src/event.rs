//! The log's records. They hold references, never content.
//!
//! postcard stores fields and variants by position: within a format version, only append variants.

use cliplog_formats::Kind;
use serde::{Deserialize, Serialize};

use crate::{EntryId, Error, Part, Result};

const EVENT_VERSION: u8 = 1;

/// Microseconds since the Unix epoch.
pub type Micros = i64;

/// A stored run of bytes, which any number of events may share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlobId(pub(crate) u32);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// When it was logged. Each event is later than the one before.
    pub at: Micros,
    /// The number of the last event about the same entry.
    pub(crate) previous: Option<u64>,
    pub change: Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Copied,
    Written,
    Imported,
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
    /// What text recognition found in the entry's image, which may be nothing.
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
            | Self::Recognised { id, .. } => Some(id),
            Self::Defined { .. } | Self::Noted { .. } => None,
        }
    }
}

impl Event {
    pub fn encode(&self) -> Result<Vec<u8>> {
        Ok(postcard::to_extend(self, vec![EVENT_VERSION])?)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        match bytes {
            [EVENT_VERSION, rest @ ..] => Ok(postcard::from_bytes(rest)?),
            _ => Err(Error::Damaged("an event has an unknown version")),
        }
    }

    /// When the copy that this event tells of was made.
    pub(crate) fn copied_at(&self) -> Option<Micros> {
        match self.change {
            Change::Added { copied_at, .. } | Change::CopiedAgain { copied_at, .. } => {
                Some(copied_at.unwrap_or(self.at))
            }
            _ => None,
        }
    }
}
