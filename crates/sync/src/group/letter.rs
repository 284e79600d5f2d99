//! What an envelope holds.

use std::collections::BTreeMap;

use cliplog_protocol::time::Micros;
use serde::{Deserialize, Serialize};

use super::keys::DeviceId;
use super::lineage::{Lineage, Point};
use super::roster::Roster;
use crate::merge::{Head, Heard, Payload};

#[derive(Serialize, Deserialize)]
pub struct Letter {
    pub lineage: Lineage,
    pub head: Head,
    pub sent_at: Micros,
    pub content: Content,
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    /// With a number that rises within a run, so that a replayed one is known.
    Card(u64, Card),
    Parcel(Payload),
}

/// How a device stands. Its size does not grow with the history.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub roster: Roster,
    pub receipts: BTreeMap<DeviceId, Receipt>,
    /// It is to be removed once all that it has sent is heard.
    pub is_leaving: bool,
    /// The names of mailbox files that it could not open.
    pub damaged: Vec<String>,
}

/// What a device has had from another.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub heard: Heard,
    /// The latest moment of the other that it knows of.
    pub point: Option<Point>,
}
