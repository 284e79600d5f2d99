//! All that a device keeps of its group, and what letters change in it. It is stored sealed, in one piece.

use std::collections::BTreeMap;

use cliplog_protocol::model::Mailbox;
use cliplog_protocol::time::Micros;
use serde::{Deserialize, Serialize};

use super::keys::{DeviceId, PrivateKey, SigningKey, Voucher};
use super::letter::{Card, Receipt};
use super::lineage::{Lineage, Point};
use super::peer::{Peer, Posted};
use super::roster::{Addresses, Member, Roster};
use crate::merge::{Head, Heard, Stream};

#[derive(Clone, Serialize, Deserialize)]
pub struct Group {
    pub key: SigningKey,
    pub(super) card_key: PrivateKey,
    pub(super) parcel_key: PrivateKey,
    pub(super) old_parcel_key: Option<PrivateKey>,
    /// When the parcel key was made, and how many tombstones there were then.
    pub(super) key_made: (Micros, u64),
    pub(super) vouchers: Vec<Voucher>,
    pub lineage: Lineage,
    /// It has this device too.
    pub roster: Roster,
    pub peers: BTreeMap<DeviceId, Peer>,
    /// The last one that was listened on. Others find this device there, with no discovery.
    pub port: u16,
    pub mailbox: Option<Mailbox>,
    /// This device's parcels in the mailbox.
    pub posted: Vec<Posted>,
    /// The device that this one is a backup or a clone of.
    pub copy_of: Option<DeviceId>,
    /// That device's, until another knows this one by its new name.
    pub(super) former_card_key: Option<PrivateKey>,
    pub is_leaving: bool,
}

impl Group {
    /// A group of one.
    pub fn new(name: String, head: Head, now: Micros) -> Self {
        Self::with_key(SigningKey::generate(), name, head, now)
    }

    pub fn with_key(key: SigningKey, name: String, head: Head, now: Micros) -> Self {
        let (card_key, public_card_key) = PrivateKey::generate();
        let (parcel_key, public_parcel_key) = PrivateKey::generate();
        let mut member = Member {
            name,
            card_key: public_card_key,
            version: 0,
            parcel_key: (1, public_parcel_key),
            oldest_key: 1,
            addresses: Addresses::default(),
            signature: Vec::new(),
        };
        member.sign(&key);
        let mut lineage = Lineage::default();
        lineage.begin_run(head);
        Self {
            roster: Roster { members: BTreeMap::from([(key.id, member)]), ..Roster::default() },
            key,
            card_key,
            parcel_key,
            old_parcel_key: None,
            key_made: (now, head[Stream::Tombstones]),
            vouchers: Vec::new(),
            lineage,
            peers: BTreeMap::new(),
            port: 0,
            mailbox: None,
            posted: Vec::new(),
            copy_of: None,
            former_card_key: None,
            is_leaving: false,
        }
    }

    /// The same history as a new device, for which the old one vouches. All streams are sent anew:
    /// what the old one had given was left out of what it heard.
    pub fn successor(&self, head: Head, now: Micros) -> Self {
        let mut next = Self::new(self.roster.free_name(self.name()), head, now);
        next.merge_roster(&self.roster);
        next.vouchers.push(self.key.vouch_for(next.id()));
        for (id, peer) in &self.peers {
            let peer =
                Peer { heard: Heard::default(), confirmed: Heard::default(), known_key: 0, ..peer.clone() };
            next.peers.insert(*id, peer);
        }
        next.former_card_key = Some(self.card_key.clone());
        Self { mailbox: self.mailbox.clone(), copy_of: Some(self.id()), ..next }
    }

    pub fn id(&self) -> DeviceId {
        self.key.id
    }

    pub fn name(&self) -> &str {
        &self.own().name
    }

    pub fn own(&self) -> &Member {
        &self.roster.members[&self.key.id]
    }

    /// Others take the change once they see its higher version.
    pub fn change_own(&mut self, change: impl FnOnce(&mut Member)) {
        let Some(own) = self.roster.members.get_mut(&self.key.id) else { return };
        let before = own.clone();
        change(own);
        if *own != before {
            own.version = own.version.saturating_add(1);
            own.sign(&self.key);
        }
    }

    pub fn has_ever_paired(&self) -> bool {
        !self.peers.is_empty() || !self.roster.removed.is_empty()
    }

    /// The entry that a backup or a clone of this device has put in its place.
    pub fn clones_entry_in<'r>(&self, roster: &'r Roster) -> Option<&'r Member> {
        let entry = roster.members.get(&self.id())?;
        let is_anothers = entry.version >= self.own().version && entry != self.own();
        (is_anothers && entry.is_signed_by(self.id())).then_some(entry)
    }

    pub fn merge_roster(&mut self, other: &Roster) {
        if let Some(clones_entry) = self.clones_entry_in(other) {
            // A key of a higher number has all that was sealed to the clone's written again.
            let number = clones_entry.parcel_key.0.max(self.own().parcel_key.0).saturating_add(1);
            let (private, public) = PrivateKey::generate();
            self.parcel_key = private;
            self.old_parcel_key = None;
            self.change_own(|own| {
                own.version = clones_entry.version;
                own.parcel_key = (number, public);
                own.oldest_key = number;
            });
        }
        let mut other = other.clone();
        // That this device is removed is for an envelope's header to say.
        other.removed.remove(&self.key.id);
        self.roster.merge(&other, self.key.id);
        self.match_peers_to_roster();
    }

    pub fn remove(&mut self, id: DeviceId) {
        self.roster.remove(id);
        self.match_peers_to_roster();
    }

    fn match_peers_to_roster(&mut self) {
        self.peers.retain(|id, _| self.roster.members.contains_key(id));
        for &id in self.roster.members.keys().filter(|&&id| id != self.key.id) {
            self.peers.entry(id).or_default();
        }
    }

    pub fn card(&self, to: &[DeviceId], damaged: Vec<String>) -> Card {
        let receipt = |id: &DeviceId| {
            let peer = self.peers.get(id)?;
            let point = peer.lineage.as_ref().map(|lineage| lineage.point(peer.head));
            Some((*id, Receipt { heard: peer.heard.clone(), point }))
        };
        let receipts = to.iter().filter_map(receipt).collect();
        Card { roster: self.roster.clone(), receipts, is_leaving: self.is_leaving, damaged }
    }

    /// Whether the card's sender has heard of a moment that this device has never been at.
    pub fn is_exposed_as_copy_by(&self, card: &Card, head: Head) -> bool {
        let point = card.receipts.get(&self.key.id).and_then(|receipt| receipt.point);
        point.is_some_and(|point| !self.lineage.has_passed(point, head))
    }

    /// `moment` is where its sender was, and the card's number. An older card than the last changes nothing.
    pub fn take_card(&mut self, from: DeviceId, moment: (Point, u64), card: Card) {
        let own_id = self.key.id;
        let Some(peer) = self.peers.get_mut(&from).filter(|peer| peer.last_card < Some(moment)) else {
            return;
        };
        peer.last_card = Some(moment);
        peer.confirmed = card.receipts.get(&own_id).map(|receipt| receipt.heard.clone()).unwrap_or_default();
        peer.known_key = card.roster.members.get(&own_id).map_or(0, |own| own.parcel_key.0);
        peer.is_leaving = card.is_leaving;
        peer.damaged = card.damaged;
        if card.roster.members.contains_key(&own_id) {
            self.former_card_key = None;
        }
    }

    /// Removes those that are leaving, once all that they have sent is here. Says whether there were any.
    pub fn remove_leavers(&mut self) -> bool {
        let leavers = self.peers.iter().filter(|(_, peer)| peer.is_leaving && peer.is_all_heard());
        let ids = Vec::from_iter(leavers.map(|(&id, _)| id));
        for &id in &ids {
            self.remove(id);
        }
        !ids.is_empty()
    }
}
