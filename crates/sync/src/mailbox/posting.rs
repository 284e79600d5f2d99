//! Writing this device's files, and deleting those that have done their work.

use std::collections::HashMap;

use cliplog_protocol::Result;

use super::collecting::is_heard;
use super::files::{File, Files};
use super::names::{Kind, MailboxFile, new_name};
use crate::device::{CARD_LIMIT, Device};
use crate::group::{Card, DeviceId, Group, Posted};
use crate::merge::{self, Head, Heard};
use crate::replica::read;

/// Past this many small files, they are written again as few.
const SMALL_FILE_LIMIT: usize = 100;
const SMALL: u64 = 64 << 10;

#[derive(Default)]
pub struct Poster {
    card: Option<PostedCard>,
    /// How many small files were left when they were last joined. Large ones between them keep them apart.
    small_floor: usize,
    has_just_joined: bool,
}

struct PostedCard {
    name: String,
    says: (Card, Head),
    bytes: Vec<u8>,
    /// As it was when it was last read back.
    checked: Option<File>,
}

impl Poster {
    pub fn card_name(&self) -> Option<&str> {
        self.card.as_ref().map(|card| &*card.name)
    }

    /// No other device can ask for a card that it cannot read, so its writer checks it.
    pub fn check_card(&mut self, files: &dyn Files, listing: &[MailboxFile]) -> Result<()> {
        let Some(mut card) = self.card.take() else { return Ok(()) };
        let Some(MailboxFile { file, .. }) = listing.iter().find(|named| named.file.name == card.name) else {
            return Ok(());
        };
        let is_unchanged = card.checked.as_ref() == Some(file);
        let is_intact = is_unchanged || files.get(&card.name, CARD_LIMIT)?.as_ref() == Some(&card.bytes);
        if is_intact {
            card.checked = Some(file.clone());
            self.card = Some(card);
        }
        Ok(())
    }

    /// Deletes the parcels that are confirmed, damaged or retracted, and the files of removed devices.
    pub fn prune(
        &mut self,
        device: &Device,
        files: &dyn Files,
        listing: &mut Vec<MailboxFile>,
    ) -> Result<()> {
        let retracted = read(&*device.replica, |source| Ok(merge::counters(source)?.retracted))?;
        let sizes =
            HashMap::<_, _>::from_iter(listing.iter().map(|named| (&named.file.name, named.file.size)));
        let mut kept = device.look(|group| {
            Vec::from_iter(group.posted.iter().filter(|posted| is_needed(posted, group)).cloned())
        });
        kept.retain(|posted| sizes.get(&posted.name) == Some(&posted.size));
        kept.retain(|posted| !retracted[posted.stream].overlaps(&posted.span));
        self.join_small_files(&mut kept);
        let (own, removed) = device.look(|group| (group.id().writer(), group.roster.removed.clone()));
        let is_obsolete = |named: &MailboxFile| match named.kind {
            _ if named.writer != own => removed.iter().any(|id| id.writer() == named.writer),
            Kind::Card => false,
            Kind::Parcel(..) => kept.iter().all(|posted| posted.name != named.file.name),
        };
        delete_where(files, listing, is_obsolete)?;
        if device.look(|group| group.posted != kept) {
            device.note(|group| group.posted = kept);
        }
        if retracted != Default::default() {
            device.replica.write(&mut |target| merge::clear_retracted(target, &retracted))?;
        }
        Ok(())
    }

    /// Where there are too many, it takes them out of `kept`, and so they are written again.
    fn join_small_files(&mut self, kept: &mut Vec<Posted>) {
        let small = kept.iter().filter(|posted| posted.size < SMALL).count();
        self.small_floor = if self.has_just_joined { small } else { small.min(self.small_floor) };
        self.has_just_joined = small > SMALL_FILE_LIMIT + 2 * self.small_floor;
        if self.has_just_joined {
            kept.retain(|posted| posted.size >= SMALL);
        }
    }

    pub fn post_card(
        &mut self,
        device: &Device,
        files: &dyn Files,
        listing: &mut Vec<MailboxFile>,
        damaged: Vec<String>,
    ) -> Result<()> {
        let to = device.peers();
        let own = device.id().writer();
        let head = device.head()?;
        let says = (device.look(|group| group.card(&to, damaged.clone())), head);
        let is_own_card = |named: &MailboxFile| named.writer == own && named.kind == Kind::Card;
        let name = match &self.card {
            Some(card) if card.says == says => card.name.clone(),
            _ => {
                let (bytes, card) = device.card(&to, damaged)?;
                let name = new_name(own, &Kind::Card);
                if files.put(&name, bytes.clone()).is_err() {
                    // In a full mailbox nothing could be confirmed, and so nothing would ever be deleted.
                    self.card = None;
                    let can_go =
                        |named: &MailboxFile| is_own_card(named) || is_heard(device, named) == Some(true);
                    delete_where(files, listing, can_go)?;
                    files.put(&name, bytes.clone())?;
                }
                listing.extend(MailboxFile::of(File {
                    name: name.clone(),
                    size: bytes.len() as u64,
                    changed_at: 0,
                }));
                self.card = Some(PostedCard { name: name.clone(), says: (card, head), bytes, checked: None });
                name
            }
        };
        delete_where(files, listing, |named| is_own_card(named) && named.file.name != name)
    }

    /// Writes what the devices that are not `connected` lack.
    pub fn post_parcels(
        &self,
        device: &Device,
        files: &dyn Files,
        listing: &mut Vec<MailboxFile>,
        connected: &[DeviceId],
    ) -> Result<()> {
        while let Some(parcel) = device.parcel(&device.look(|group| readers(group, connected)))? {
            let name = new_name(device.id().writer(), &Kind::Parcel(parcel.stream, parcel.span.clone()));
            let size = parcel.bytes.len() as u64;
            files.put(&name, parcel.bytes)?;
            listing.extend(MailboxFile::of(File { name: name.clone(), size, changed_at: 0 }));
            let posted = Posted {
                name,
                size,
                stream: parcel.stream,
                span: parcel.span,
                recipients: parcel.recipients,
            };
            device.note(|group| group.posted.push(posted));
        }
        Ok(())
    }
}

pub fn delete_where(
    files: &dyn Files,
    listing: &mut Vec<MailboxFile>,
    matches: impl Fn(&MailboxFile) -> bool,
) -> Result<()> {
    listing.extract_if(.., |named| matches(named)).try_for_each(|named| files.delete(&named.file.name))
}

/// Whether a device waits for it, all that do can open it, and no removed one can.
fn is_needed(posted: &Posted, group: &Group) -> bool {
    let mut is_awaited = false;
    for (id, &key_number) in &posted.recipients {
        let (Some(peer), Some(member)) = (group.peers.get(id), group.roster.members.get(id)) else {
            return false;
        };
        if peer.confirmed[posted.stream].covers(&posted.span) {
            continue;
        }
        if key_number < member.oldest_key || peer.damaged.contains(&posted.name) {
            return false;
        }
        is_awaited = true;
    }
    is_awaited
}

/// Each with what it has confirmed, or has waiting for it.
fn readers(group: &Group, connected: &[DeviceId]) -> Vec<(DeviceId, Heard)> {
    let away = group.peers.iter().filter(|(id, peer)| !connected.contains(id) && !peer.is_leaving);
    let mut readers = Vec::from_iter(away.map(|(&id, peer)| (id, peer.confirmed.clone())));
    for (id, has) in &mut readers {
        for posted in group.posted.iter().filter(|posted| posted.recipients.contains_key(id)) {
            has[posted.stream].add(posted.span.clone());
        }
    }
    readers
}
