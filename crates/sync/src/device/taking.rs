//! Checking a letter, and taking what it holds.

use std::sync::atomic::Ordering;

use cliplog_protocol::Result;
use cliplog_protocol::time::Micros;

use super::state::Device;
use crate::group::{Card, Content, DeviceId, Envelope, Group, Letter, Peer, Refusal};
use crate::merge::{self, Head, Payload, Stream};
use crate::replica::write;
use crate::skew::{self, Skew};

/// The most that is read from a device that is not known yet.
pub const CARD_LIMIT: usize = 128 << 10;
/// It has room for the largest entry.
pub const PARCEL_LIMIT: usize = 160 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Via {
    /// From this device, by the connection's own proof.
    Network(DeviceId),
    Mailbox,
}

/// The inner error is the letter's fault, and the outer one this device's.
pub type Received = Result<std::result::Result<(), Refusal>>;

impl Device {
    pub fn receive(&self, bytes: Vec<u8>, via: Via) -> Received {
        let now = self.replica.now();
        let envelope = match self.check(bytes, via) {
            Ok(envelope) => envelope,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let (from, own_id) = (envelope.header.from, self.id());
        if envelope.header.removed.contains(&own_id) {
            self.leave_group(Some(from))?;
        }
        if self.is_out() {
            return Ok(Err(Refusal::NotForThisDevice));
        }
        let Some(key) = self.look(|group| group.key_for(&envelope)) else {
            if let Some(card) = self.look(|group| group.open_as_former(envelope)) {
                self.take_roster_of(&card)?;
            }
            return Ok(Err(Refusal::NotForThisDevice));
        };
        let Some(letter) = envelope.open::<Letter>(own_id, &key) else {
            return Ok(Err(Refusal::NotForThisDevice));
        };
        if from == own_id {
            return self.check_own_letter(&letter).map(|()| Err(Refusal::NotForThisDevice));
        }
        let taken = self.take(from, letter, via, now)?;
        match taken {
            Ok(()) => {
                self.letters_taken.fetch_add(1, Ordering::SeqCst);
                self.refusals.lock().remove(&from);
            }
            Err(Refusal::Forked) => self.note_refusal(from, Refusal::Forked),
            Err(_) => {}
        }
        Ok(taken)
    }

    fn check(&self, bytes: Vec<u8>, via: Via) -> std::result::Result<Envelope, Refusal> {
        let envelope = Envelope::verify(bytes)?;
        if matches!(via, Via::Network(remote) if remote != envelope.header.from) {
            return Err(Refusal::Stranger);
        }
        self.look(|group| group.check_sender(&envelope))?;
        Ok(envelope)
    }

    pub(crate) fn take(&self, from: DeviceId, letter: Letter, via: Via, now: Micros) -> Received {
        if let Content::Card(_, card) = &letter.content {
            self.take_roster_of(card)?;
        }
        let followed = self.note(|group| {
            let peer = group.peers.get_mut(&from).ok_or(Refusal::Stranger)?;
            note_arrival(peer, &letter, via, now)
        });
        let Letter { lineage, head, content, .. } = letter;
        match (followed, content) {
            (Err(refusal), _) => Ok(Err(refusal)),
            (Ok(_), Content::Card(number, card)) => {
                self.note(|group| group.take_card(from, (lineage.point(head), number), card));
                Ok(Ok(()))
            }
            (Ok(skew), Content::Parcel(payload)) => self.take_parcel(from, head, payload, skew),
        }
    }

    fn take_roster_of(&self, card: &Card) -> Result<()> {
        let head = self.head()?;
        self.become_new_device_if(|group| group.is_exposed_as_copy_by(card, head))?;
        let has_news = self.look(|group| {
            let mut merged = group.roster.clone();
            merged.merge(&card.roster, group.id());
            merged != group.roster || group.clones_entry_in(&card.roster).is_some()
        });
        if has_news {
            self.change(|group| group.merge_roster(&card.roster));
        }
        self.save_if(&self.must_save)
    }

    fn check_own_letter(&self, letter: &Letter) -> Result<()> {
        let (id, head) = (self.id(), self.head()?);
        let point = letter.lineage.point(letter.head);
        self.become_new_device_if(|group| group.id() == id && !group.lineage.has_passed(point, head))
    }

    /// A backup or a clone goes on as a new device.
    fn become_new_device_if(&self, is_a_copy: impl Fn(&Group) -> bool) -> Result<()> {
        if !self.look(&is_a_copy) {
            return Ok(());
        }
        tracing::warn!("this history is a backup or a clone, and goes on as a new device");
        let (head, now) = (self.head()?, self.replica.now());
        self.change(|group| {
            if is_a_copy(group) {
                *group = group.successor(head, now);
            }
        });
        self.save()
    }

    fn take_parcel(&self, from: DeviceId, head: Head, mut payload: Payload, skew: Skew) -> Received {
        let Some(peer) = self.look(|group| group.peers.get(&from).cloned()) else {
            return Ok(Err(Refusal::Stranger));
        };
        let (stream, span) = (payload.stream, payload.span.clone());
        if span.end > head[stream] {
            return Ok(Err(Refusal::Damaged));
        }
        if peer.heard[stream].covers(&span) {
            return Ok(Ok(()));
        }
        let mut streams_before = Stream::ALL.into_iter().take_while(|&before| before != stream);
        if streams_before.any(|before| !peer.heard[before].covers(&(0..head[before]))) {
            return Ok(Err(Refusal::Early));
        }
        if !payload.records.is_empty() || !payload.tombstones.is_empty() {
            self.catch_up()?;
            skew.correct(&mut payload);
            self.handle_backlog(&mut payload);
            write(&*self.replica, |target| {
                // What it gave is never sent back, so an earlier backup of it must be noticed, even after a kill.
                if let Some(moment) = peer.moment() {
                    merge::set_moment(target, from.writer(), &moment)?;
                }
                merge::take(target, payload, from.writer(), self.context())
            })?;
        }
        self.note(|group| group.peers.get_mut(&from).map(|peer| peer.heard[stream].add(span)));
        Ok(Ok(()))
    }
}

/// Notes what a letter tells of its sender, and gives how to read its times.
fn note_arrival(
    peer: &mut Peer,
    letter: &Letter,
    via: Via,
    now: Micros,
) -> std::result::Result<Skew, Refusal> {
    let is_latest = peer.follow(&letter.lineage, letter.head)?;
    if via == Via::Mailbox {
        let written_at = letter.sent_at.saturating_add(peer.offset).min(now);
        peer.last_heard = peer.last_heard.max(is_latest.then_some(written_at));
        return Ok(Skew::in_mailbox(letter.sent_at, now, peer.offset));
    }
    peer.last_heard = Some(now);
    // A card is small, and so has not been long on its way.
    if let Content::Card(..) = letter.content {
        let known = peer.is_offset_recent.then_some(peer.offset);
        peer.offset = skew::measure(known, letter.sent_at, now);
        peer.is_offset_recent = true;
    }
    Ok(Skew::on_network(letter.sent_at, now, peer.offset))
}
