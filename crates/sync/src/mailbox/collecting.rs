//! Reading the other devices' files.

use std::cmp::Reverse;
use std::collections::HashMap;

use cliplog_protocol::Result;

use super::files::{File, Files};
use super::names::{Kind, MailboxFile};
use crate::device::{CARD_LIMIT, Device, PARCEL_LIMIT, Via};
use crate::group::{DeviceId, Refusal};
use crate::merge::Stream;

const DAMAGED_LIMIT: usize = 32;
const NAME_LIMIT: usize = 100;

/// What became of the files that were read, so that none is fetched twice for nothing.
#[derive(Default)]
pub struct Collector {
    /// With each refusal, how many letters the device had taken by then.
    read: HashMap<File, Option<(Refusal, u64)>>,
}

impl Collector {
    pub fn keep_only(&mut self, listing: &[MailboxFile]) {
        let mut before = std::mem::take(&mut self.read);
        self.read.extend(listing.iter().filter_map(|named| before.remove_entry(&named.file)));
    }

    pub fn forget_refusals(&mut self) {
        self.read.retain(|_, refusal| refusal.is_none());
    }

    /// The names of those that their writers should replace.
    pub fn damaged(&self) -> Vec<String> {
        let damaged = self.read.iter().filter(|(_, refusal)| matches!(refusal, Some((Refusal::Damaged, _))));
        let mut names = Vec::from_iter(damaged.map(|(file, _)| file.name.clone()));
        names.retain(|name| name.len() <= NAME_LIMIT);
        names.sort();
        names.truncate(DAMAGED_LIMIT);
        names
    }

    /// One card can vouch for the writer of another, so they are read until none brings news.
    pub fn cards(
        &mut self,
        device: &Device,
        files: &dyn Files,
        listing: &[MailboxFile],
        own: Option<&str>,
    ) -> Result<()> {
        let cards = Vec::from_iter(listing.iter().filter(|named| named.kind == Kind::Card));
        let mut has_news = true;
        while has_news {
            has_news = false;
            for card in cards.iter().filter(|card| Some(&*card.file.name) != own) {
                has_news |= self.read(device, files, card, CARD_LIMIT)?;
            }
        }
        Ok(())
    }

    /// Newest first.
    pub fn parcels(
        &mut self,
        device: &Device,
        files: &dyn Files,
        listing: &[MailboxFile],
        stream: Stream,
    ) -> Result<()> {
        let mut parcels = Vec::from_iter(listing.iter().filter_map(|named| match &named.kind {
            Kind::Parcel(own, span) if *own == stream => Some((span, named)),
            _ => None,
        }));
        parcels.sort_by_key(|(span, _)| Reverse(span.end));
        for (_, parcel) in parcels {
            if is_heard(device, parcel) == Some(false) {
                self.read(device, files, parcel, PARCEL_LIMIT)?;
            }
        }
        Ok(())
    }

    /// Says whether it was taken.
    fn read(
        &mut self,
        device: &Device,
        files: &dyn Files,
        named: &MailboxFile,
        limit: usize,
    ) -> Result<bool> {
        let is_worth_reading = match self.read.get(&named.file) {
            None => true,
            Some(&Some((Refusal::Early | Refusal::Stranger, taken))) => taken != device.letters_taken(),
            Some(_) => false,
        };
        if !is_worth_reading || device.is_out() {
            return Ok(false);
        }
        let Some(bytes) = files.get(&named.file.name, limit)? else { return Ok(false) };
        let mut refusal = device.receive(bytes, Via::Mailbox)?.err();
        if let (Some(Refusal::NewerFormat), Some(writer)) = (refusal, writer_of(device, named)) {
            if named.kind == Kind::Card {
                device.note_refusal(writer, Refusal::NewerFormat);
            } else if device.refusal_of(writer) != refusal {
                // Its writer's card is of this format.
                refusal = Some(Refusal::Damaged);
            }
        }
        self.read.insert(named.file.clone(), refusal.map(|refusal| (refusal, device.letters_taken())));
        Ok(refusal.is_none())
    }
}

/// Whether the device has all that a parcel holds. `None` for a card, and for a file that is no peer's.
pub fn is_heard(device: &Device, named: &MailboxFile) -> Option<bool> {
    let Kind::Parcel(stream, span) = &named.kind else { return None };
    let writer = writer_of(device, named)?;
    device.look(|group| Some(group.peers.get(&writer)?.heard[*stream].covers(span)))
}

fn writer_of(device: &Device, named: &MailboxFile) -> Option<DeviceId> {
    device.peers().into_iter().find(|peer| peer.writer() == named.writer)
}
