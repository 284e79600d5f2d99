//! All that a device keeps of its group, and what letters change in it. It is stored sealed, in one piece.

use std::collections::BTreeMap;
use std::ops::Range;

use cliplog_protocol::model::Mailbox;
use cliplog_protocol::time::Micros;
use serde::{Deserialize, Serialize};

use super::envelope::{Envelope, Recipient, Refusal};
use super::keys::{DeviceId, PrivateKey, SigningKey, Voucher};
use super::letter::{Card, Content, Letter, Receipt};
use super::lineage::{Lineage, Point};
use super::roster::{Addresses, Member, Roster};
use crate::merge::{Head, Heard, Lane};

const DAY: Micros = 24 * 3600 * 1_000_000;
/// A device that is off for longer does not keep an old key alive. It writes its files again on its return.
const OLD_KEY_LIFE: Micros = 7 * DAY;
const VOUCHER_LIMIT: usize = 8;
const CARD_KEY: u64 = 0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Group {
    pub key: SigningKey,
    card_key: PrivateKey,
    parcel_key: PrivateKey,
    old_parcel_key: Option<PrivateKey>,
    /// When the parcel key was made, and how many tombstones there were then.
    key_made: (Micros, u64),
    vouchers: Vec<Voucher>,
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
    former_card_key: Option<PrivateKey>,
    pub is_leaving: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Peer {
    /// Of its streams, by this device.
    pub heard: Heard,
    /// Of this device's streams, by it.
    pub confirmed: Heard,
    pub head: Head,
    lineage: Option<Lineage>,
    last_card: Option<(Point, u64)>,
    /// The number of this device's newest parcel key that it knows.
    known_key: u64,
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

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Posted {
    pub name: String,
    pub size: u64,
    pub lane: Lane,
    pub span: Range<u64>,
    /// Each with the number of the key that it was sealed to.
    pub recipients: BTreeMap<DeviceId, u64>,
}

impl Group {
    /// A group of one.
    pub fn found(name: String, head: Head, now: Micros) -> Self {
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
            key_made: (now, head[Lane::Tombstones]),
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
        let mut next = Self::found(self.roster.free_name(self.name()), head, now);
        next.merge_roster(&self.roster);
        next.vouchers.push(self.key.vouch_for(next.id()));
        for (id, peer) in &self.peers {
            let (heard, confirmed) = Default::default();
            next.peers.insert(*id, Peer { heard, confirmed, known_key: 0, ..peer.clone() });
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
    pub fn rival_in<'r>(&self, roster: &'r Roster) -> Option<&'r Member> {
        let is_rival = |entry: &&Member| entry.version >= self.own().version && *entry != self.own();
        roster.members.get(&self.id()).filter(is_rival).filter(|entry| entry.is_signed_by(self.id()))
    }

    pub fn merge_roster(&mut self, other: &Roster) {
        if let Some(rival) = self.rival_in(other) {
            // A key of a higher number has all that was sealed to the rival's written again.
            let number = rival.parcel_key.0.max(self.own().parcel_key.0).saturating_add(1);
            let (private, public) = PrivateKey::generate();
            (self.parcel_key, self.old_parcel_key) = (private, None);
            self.change_own(|own| {
                own.version = rival.version;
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

    pub fn add_voucher(&mut self, voucher: Voucher) {
        self.vouchers.push(voucher);
        if self.vouchers.len() > VOUCHER_LIMIT {
            self.vouchers.remove(0);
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

    /// This device can open it too, so that in a mailbox it knows the card of its clone.
    pub fn seal_card(&self, letter: &Letter, to: &[DeviceId]) -> Vec<u8> {
        let recipient =
            |&id| Some(Recipient { id, key_number: CARD_KEY, key: self.roster.members.get(&id)?.card_key });
        let recipients = Vec::from_iter(to.iter().chain([&self.key.id]).filter_map(recipient));
        let removed = self.roster.removed.iter().copied().collect();
        Envelope::seal(letter, &self.key, &recipients, self.vouchers.clone(), removed)
    }

    pub fn parcel_recipients(&self, to: &[DeviceId]) -> Vec<Recipient> {
        let recipient = |&id| {
            let (key_number, key) = self.roster.members.get(&id)?.parcel_key;
            Some(Recipient { id, key_number, key })
        };
        to.iter().filter_map(recipient).collect()
    }

    pub fn check_sender(&self, envelope: &Envelope) -> Result<(), Refusal> {
        let from = envelope.header.from;
        let holds = |voucher: &Voucher| self.roster.members.contains_key(&voucher.by) && voucher.is_for(from);
        let is_vouched_for = || envelope.header.vouchers.iter().take(VOUCHER_LIMIT).any(holds);
        if self.roster.removed.contains(&from) {
            Err(Refusal::Removed)
        } else if self.roster.members.contains_key(&from) || is_vouched_for() {
            Ok(())
        } else {
            Err(Refusal::Stranger)
        }
    }

    pub fn key_for(&self, envelope: &Envelope) -> Option<PrivateKey> {
        let (current, _) = self.own().parcel_key;
        match envelope.key_number_for(self.key.id)? {
            CARD_KEY => Some(self.card_key.clone()),
            number if number == current => Some(self.parcel_key.clone()),
            number if number == current - 1 => self.old_parcel_key.clone(),
            _ => None,
        }
    }

    /// Opens a card to the device that this one was. Another backup may know it by no other name.
    pub fn open_as_former(&self, envelope: Envelope) -> Option<Card> {
        let id = self.copy_of.filter(|&id| envelope.key_number_for(id) == Some(CARD_KEY))?;
        match envelope.open::<Letter>(id, self.former_card_key.as_ref()?)?.content {
            Content::Card(_, card) => Some(card),
            Content::Parcel(_) => None,
        }
    }

    /// Whether the card's sender has heard of a moment that this device has never been at.
    pub fn is_disowned_by(&self, card: &Card, head: Head) -> bool {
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

    /// Removes those that have left, and renews the parcel key. Says whether anything has changed.
    pub fn tend(&mut self, head: Head, now: Micros) -> bool {
        let is_all_heard = |peer: &Peer| peer.heard.lacks(peer.head) == 0;
        let has_left =
            |(id, peer): (&DeviceId, &Peer)| (peer.is_leaving && is_all_heard(peer)).then_some(*id);
        let left = Vec::from_iter(self.peers.iter().filter_map(has_left));
        left.iter().for_each(|&id| self.remove(id));

        let (number, _) = self.own().parcel_key;
        let (made_at, tombstones) = self.key_made;
        let age = now.saturating_sub(made_at).saturating_abs();
        let is_confirmed = self.peers.values().all(|peer| peer.known_key == number && is_all_heard(peer));
        // A cloud's trash keeps deleted files, which are unreadable once their key is gone.
        if self.old_parcel_key.take_if(|_| is_confirmed || age > OLD_KEY_LIFE).is_some() {
            self.change_own(|own| own.oldest_key = number);
        } else if self.old_parcel_key.is_none() && (age > DAY || tombstones != head[Lane::Tombstones]) {
            let (private, public) = PrivateKey::generate();
            self.old_parcel_key = Some(std::mem::replace(&mut self.parcel_key, private));
            self.key_made = (now, head[Lane::Tombstones]);
            self.change_own(|own| own.parcel_key = (number + 1, public));
        } else {
            return !left.is_empty();
        }
        true
    }
}

impl Peer {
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
