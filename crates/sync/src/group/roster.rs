//! The list of devices. Two lists merge by union, and a removal is for ever.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;

use cliplog_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use super::keys::{DeviceId, PublicKey, SigningKey};
use crate::codec::encode;

/// These keep a card within what is read from a stranger.
const MEMBER_LIMIT: usize = 32;
const REMOVED_LIMIT: usize = 256;
const NAME_LIMIT: usize = 40;
const SIGNING: &str = "cliplog sync 1 member";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    pub members: BTreeMap<DeviceId, Member>,
    pub removed: BTreeSet<DeviceId>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    /// For cards, which hold nothing that was copied. It never changes.
    pub card_key: PublicKey,
    /// Raised by the device itself with each change to what follows.
    pub version: u64,
    /// For parcels, with its number.
    pub parcel_key: (u64, PublicKey),
    /// The keys of lower numbers are destroyed.
    pub oldest_key: u64,
    pub addresses: Addresses,
    /// Its own, or a stolen device could leave its keys in another's place.
    pub signature: Vec<u8>,
}

impl Member {
    fn signed_part(&self) -> Vec<u8> {
        encode(&Self { signature: Vec::new(), ..self.clone() })
    }

    pub fn sign(&mut self, key: &SigningKey) {
        self.signature = key.sign(SIGNING, &self.signed_part());
    }

    pub fn is_signed_by(&self, id: DeviceId) -> bool {
        id.has_signed(SIGNING, &self.signed_part(), &self.signature)
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Addresses {
    pub direct: Vec<SocketAddr>,
    pub relay: Option<String>,
}

pub fn check_name(name: &str) -> Result<()> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " _-.'".contains(c));
    if is_plain && name.trim() == name && (1..=NAME_LIMIT).contains(&name.chars().count()) {
        return Ok(());
    }
    Err(Error::invalid("name", "a device's name is 1 to 40 letters, digits, spaces, `_`, `-`, `.` or `'`"))
}

impl Roster {
    /// The entry of `own` stays as it is.
    pub fn merge(&mut self, other: &Self, own: DeviceId) {
        for &id in &other.removed {
            self.remove(id);
        }
        for (&id, member) in &other.members {
            let is_news = match self.members.get(&id) {
                Some(known) => known.version < member.version,
                None => !self.is_full() && !self.removed.contains(&id),
            };
            let is_valid = || check_name(&member.name).is_ok() && member.is_signed_by(id);
            if is_news && id != own && is_valid() {
                self.members.insert(id, member.clone());
            }
        }
    }

    pub fn remove(&mut self, id: DeviceId) {
        let was_member = self.members.remove(&id).is_some();
        if was_member || self.removed.len() < REMOVED_LIMIT {
            self.removed.insert(id);
        }
    }

    pub fn is_full(&self) -> bool {
        self.members.len() >= MEMBER_LIMIT
    }

    /// `wanted`, with a number added where another device has that name.
    pub fn free_name(&self, wanted: &str) -> String {
        let is_free =
            |name: &String| self.members.values().all(|member| !member.name.eq_ignore_ascii_case(name));
        let start = String::from_iter(wanted.chars().take(NAME_LIMIT - 3));
        let numbered = (2..).map(|number| format!("{start}-{number}"));
        [wanted.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    /// Two devices that joined apart can have one name. Each then shows with the start of its id.
    pub fn name_of(&self, id: DeviceId) -> Option<String> {
        let name = &self.members.get(&id)?.name;
        let namesakes = self.members.values().filter(|member| member.name.eq_ignore_ascii_case(name)).count();
        Some(if namesakes > 1 { format!("{name}-{}", hex::encode(&id.0[..2])) } else { name.clone() })
    }
}
