//! What a device keeps of each other device.

use std::collections::BTreeMap;
use std::ops::Range;

use cliplog_protocol::time::Micros;
use serde::{Deserialize, Serialize};

use super::envelope::Refusal;
use super::keys::DeviceId;
use super::lineage::{Lineage, Point};
use crate::merge::{Head, Heard, Stream};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Peer {
    /// Of its streams, by this device.
    pub heard: Heard,
    /// Of this device's streams, by it.
    pub confirmed: Heard,
    pub head: Head,
    pub(super) lineage: Option<Lineage>,
    pub(super) last_card: Option<(Point, u64)>,
    /// The number of this device's newest parcel key that it knows.
    pub(super) known_key: u64,
    pub last_heard: Option<Micros>,
    /// How far this device's clock was ahead of its own, when they were last connected.
    pub offset: Micros,
    /// That was in this run.
    #[serde(skip)]
    pub is_offset_recent: bool,
    pub is_leaving: bool,
    /// This device's mailbox files that it could not open.
    pub damaged: Vec<String>,
}

/// A parcel of this device that lies in the mailbox.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Posted {
    pub name: String,
    pub size: u64,
    pub stream: Stream,
    pub span: Range<u64>,
    /// Each with the number of the key that it was sealed to.
    pub recipients: BTreeMap<DeviceId, u64>,
}

impl Peer {
    /// Whether this device has all that it is known to have numbered.
    pub fn is_all_heard(&self) -> bool {
        self.heard.lacks(self.head) == 0
    }

    /// The latest that is known.
    pub fn moment(&self) -> Option<(Lineage, Head)> {
        Some((self.lineage.clone()?, self.head))
    }

    /// Notes how far its streams have come. Says whether that is its latest known moment.
    pub fn follow(&mut self, lineage: &Lineage, head: Head) -> Result<bool, Refusal> {
        if let Some(known) = &self.lineage
            && !lineage.has_passed(known.point(self.head), head)
        {
            let is_older = known.has_passed(lineage.point(head), self.head);
            return if is_older { Ok(false) } else { Err(Refusal::Forked) };
        }
        self.lineage = Some(lineage.clone());
        self.head = head;
        Ok(true)
    }
}
