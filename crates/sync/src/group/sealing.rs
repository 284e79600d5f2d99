//! Whom a letter is sealed to, whose is accepted, and which key opens it.

use super::envelope::{Envelope, Recipient, Refusal};
use super::keys::{DeviceId, PrivateKey, Voucher};
use super::letter::{Card, Content, Letter};
use super::state::Group;

const VOUCHER_LIMIT: usize = 8;
const CARD_KEY: u64 = 0;

impl Group {
    pub fn add_voucher(&mut self, voucher: Voucher) {
        self.vouchers.push(voucher);
        if self.vouchers.len() > VOUCHER_LIMIT {
            self.vouchers.remove(0);
        }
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
}
