//! An entry: what its events add up to. A change to its fields needs a new `PROJECTION_VERSION`.

use std::mem;

use cliplog_formats::{Format, Kind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::event::{
    Actor, AppFormat, BlobId, Change, Derivation, Device, EntryId, Event, GlobalId, Origin, Part, Stamp,
};
use super::format1;
use super::position::Position;
use crate::clock::Micros;
use crate::error::{Error, Result};

/// The most earlier values that an entry should get, since each change rewrites the list of them.
pub const EARLIER_LIMIT: usize = 1000;

/// About what the rows of an entry, and of each further event, take on disk.
const ENTRY_OVERHEAD: u64 = 384;
const EVENT_OVERHEAD: u64 = 64;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EarlierValue {
    pub parts: Vec<Part>,
    pub replaced_at: Micros,
}

/// How far the work on a derived value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Derived {
    Waiting,
    Done(BlobId),
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: EntryId,
    pub global_id: GlobalId,
    pub added_by: Actor,
    /// Who chose the present value. The owner's copy of it makes it the owner's.
    pub written_by: Actor,
    /// A guest added it, and the owner has not copied, edited or pinned it since.
    pub(crate) belongs_to_guests: bool,
    pub parts: Vec<Part>,
    pub app_formats: Vec<AppFormat>,
    pub kind: Kind,
    pub app: Option<BlobId>,
    pub source_address: Option<BlobId>,
    /// The name of the other device on which it was last copied.
    pub device: Option<BlobId>,
    /// Its place in the order of copying, which is its time unless the clock has been set back.
    place: Micros,
    pub copied_at: Micros,
    pub first_copied_at: Micros,
    pub copy_count: u64,
    pub pinned: bool,
    /// Who last pinned or unpinned it.
    pub pinned_by: Actor,
    pub pin_name: Option<BlobId>,
    pub pin_position: Option<u64>,
    pub hidden: bool,
    pub allowed: bool,
    pub expires_at: Option<Micros>,
    /// The place in the order at which `expires_at` was set.
    pub(crate) expiry_set_at: Micros,
    pub recognised: Option<Part>,
    /// Oldest first.
    pub earlier: Vec<EarlierValue>,
    /// Those with no value have failed.
    derivations: Vec<(Derivation, Option<BlobId>)>,
    /// Blobs that only past events still name.
    retired: Vec<BlobId>,
    /// Each application format that it has ever had, since those stay stored too.
    ever_attached: Vec<(BlobId, u32)>,
    pub(crate) last_event: u64,
    pub(crate) events: u64,
}

impl Entry {
    /// The entry after one more of its events. The live projection and every replay share this.
    pub(crate) fn after(before: Option<Self>, number: u64, event: &Event) -> Result<Self> {
        let mut entry = match before {
            None => Self::added(event).ok_or(Error::Damaged("an entry's first event is missing"))?,
            Some(mut entry) => {
                let named_before = entry.blobs();
                entry.apply(event);
                let named_now = entry.blobs();
                let is_dropped = |blob: &&BlobId| named_now.binary_search(blob).is_err();
                entry.retired.extend(named_before.iter().filter(is_dropped));
                entry
            }
        };
        entry.last_event = number;
        entry.events = entry.events.saturating_add(1);
        Ok(entry)
    }

    /// For bytes that may be anything else. They must be a whole row, of this projection or of format 1.
    pub(crate) fn decode_exactly(bytes: &[u8]) -> Option<Self> {
        let entry = decode_whole::<Self>(bytes).or_else(|| Self::of_format1(decode_whole(bytes)?))?;
        (!entry.parts.is_empty()).then_some(entry)
    }

    fn of_format1(old: format1::Entry) -> Option<Self> {
        let convert = |parts: Vec<format1::Part>| parts.into_iter().map(Into::into).collect();
        let change = Change::Added {
            id: old.id,
            origin: Origin::Copied,
            parts: convert(old.parts),
            kind: old.kind,
            app: old.app,
            copied_at: Some(old.copied_at),
            first_copied_at: Some(old.first_copied_at),
            copy_count: old.copy_count,
        };
        let at = old.copied_at;
        let stamp = Stamp { device: Device::default(), sequence: old.last_event, clock: at, wall: at };
        let earlier = old
            .earlier
            .into_iter()
            .map(|(parts, replaced_at)| EarlierValue { parts: convert(parts), replaced_at });
        Some(Self {
            pinned: old.pinned,
            hidden: old.hidden,
            expires_at: old.expires_at,
            recognised: old.recognised.map(Into::into),
            earlier: earlier.collect(),
            last_event: old.last_event,
            ..Self::added(&Event { at, stamp, actor: Actor::Owner, previous: None, change })?
        })
    }

    fn added(event: &Event) -> Option<Self> {
        let Change::Added { id, origin, ref parts, kind, app, copied_at, first_copied_at, copy_count } =
            event.change
        else {
            return None;
        };
        let copied_at = copied_at.unwrap_or(event.time());
        Some(Self {
            id,
            global_id: GlobalId { device: event.stamp.device, sequence: event.stamp.sequence },
            added_by: event.actor,
            written_by: event.actor,
            belongs_to_guests: event.actor == Actor::Guest,
            place: event.place()?,
            parts: parts.clone(),
            app_formats: Vec::new(),
            kind,
            app,
            source_address: None,
            device: origin.device(),
            copied_at,
            first_copied_at: first_copied_at.unwrap_or(copied_at),
            copy_count,
            pinned: false,
            pinned_by: Actor::Owner,
            pin_name: None,
            pin_position: None,
            hidden: false,
            allowed: false,
            expires_at: None,
            expiry_set_at: 0,
            recognised: None,
            earlier: Vec::new(),
            derivations: Vec::new(),
            retired: Vec::new(),
            ever_attached: Vec::new(),
            last_event: 0,
            events: 0,
        })
    }

    fn apply(&mut self, event: &Event) {
        let is_use = matches!(
            event.change,
            Change::CopiedAgain { .. }
                | Change::Edited { .. }
                | Change::Pinned { .. }
                | Change::Merged { .. }
        );
        if is_use && event.actor == Actor::Owner {
            self.belongs_to_guests = false;
        }
        match event.change {
            Change::CopiedAgain { origin, app, copied_at, .. } => {
                if event.actor == Actor::Owner {
                    self.written_by = Actor::Owner;
                }
                if origin == Origin::Copied {
                    self.device = None;
                }
                self.place = copied_at.unwrap_or(event.stamp.clock);
                self.copied_at = copied_at.unwrap_or(event.time());
                self.copy_count = self.copy_count.saturating_add(1);
                self.app = app.or(self.app);
            }
            Change::Edited { ref parts, kind, replaced_at, .. } => {
                let parts = mem::replace(&mut self.parts, parts.clone());
                let replaced_at = replaced_at.unwrap_or(event.time());
                self.earlier.push(EarlierValue { parts, replaced_at });
                self.kind = kind;
                self.written_by = event.actor;
                // All of these were about the value before.
                self.recognised = None;
                self.derivations.clear();
                self.app_formats.clear();
                self.allowed = false;
            }
            Change::Merged { device, app, copied_at, first_copied_at, copy_count, place, .. } => {
                self.device = device;
                self.app = app.or(self.app);
                self.place = place;
                self.copied_at = copied_at;
                self.first_copied_at = first_copied_at;
                self.copy_count = copy_count;
            }
            Change::Superseded { ref parts, replaced_at, .. } => {
                let place = self.earlier.partition_point(|value| value.replaced_at <= replaced_at);
                self.earlier.insert(place, EarlierValue { parts: parts.clone(), replaced_at });
            }
            Change::Pinned { pinned, .. } => {
                self.pinned = pinned;
                self.pinned_by = event.actor;
            }
            Change::Arranged { name, position, .. } => {
                self.pin_name = name;
                self.pin_position = position;
            }
            Change::Derived { what, value, .. } => {
                self.derivations.retain(|&(known, _)| known != what);
                self.derivations.push((what, value));
            }
            Change::Hidden { hidden, .. } => self.hidden = hidden,
            Change::Allowed { allowed, .. } => self.allowed = allowed,
            Change::Expires { at, .. } => {
                self.expires_at = Some(at);
                self.expiry_set_at = event.stamp.clock;
            }
            Change::Recognised { text, .. } => self.recognised = Some(text),
            Change::Sourced { address, .. } => self.source_address = Some(address),
            Change::Attached { ref formats, .. } => {
                self.app_formats = formats.clone();
                self.ever_attached.extend(formats.iter().map(|format| (format.blob, format.size)));
                self.ever_attached.sort_unstable();
                self.ever_attached.dedup();
            }
            Change::Added { .. }
            | Change::Defined { .. }
            | Change::Noted { .. }
            | Change::Forgotten { .. } => {}
        }
    }

    pub fn position(&self) -> Position {
        Position { at: self.place, id: self.id }
    }

    /// How many labels, such as names of applications, only its past events hold. Each slows every change.
    pub fn past_labels(&self) -> usize {
        self.retired.len()
    }

    /// Whom it belongs to, for the limits and for merging.
    pub fn holder(&self) -> Actor {
        if self.belongs_to_guests { Actor::Guest } else { Actor::Owner }
    }

    pub fn is_pinned_by_owner(&self) -> bool {
        self.pinned && self.pinned_by == Actor::Owner
    }

    pub fn derived(&self, what: Derivation) -> Derived {
        // Format 1 wrote an empty text for a failure too, so such an image waits.
        let recognised = self.recognised.filter(|text| text.size > 0);
        if let (Derivation::RecognisedText, Some(text)) = (what, recognised) {
            return Derived::Done(text.blob);
        }
        match self.derivations.iter().find(|&&(known, _)| known == what) {
            Some(&(_, Some(value))) => Derived::Done(value),
            Some((_, None)) => Derived::Failed,
            None => Derived::Waiting,
        }
    }

    /// The parts of the present value and of every earlier one.
    fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().chain(self.earlier.iter().flat_map(|value| &value.parts))
    }

    /// Every blob that any of its events names, in order.
    pub(crate) fn blobs(&self) -> Vec<BlobId> {
        let mut blobs = Vec::from_iter(self.all_parts().chain(&self.recognised).map(|part| part.blob));
        blobs.extend(self.app_formats.iter().flat_map(|format| [format.name, format.blob]));
        blobs.extend([self.app, self.source_address, self.device, self.pin_name].into_iter().flatten());
        blobs.extend(self.derivations.iter().filter_map(|&(_, value)| value));
        blobs.extend(&self.retired);
        blobs.sort_unstable();
        blobs.dedup();
        blobs
    }

    /// `None` where it is no image.
    pub(crate) fn recognition(&self) -> Option<Derived> {
        (self.kind == Kind::Image).then(|| self.derived(Derivation::RecognisedText))
    }

    /// About how many bytes of text the index takes in for it.
    pub fn text_size(&self) -> u64 {
        let text = self.parts.iter().find(|part| part.encoding.format() != Format::Image);
        text.into_iter().chain(&self.recognised).map(|part| u64::from(part.size)).sum()
    }

    pub(crate) fn index_weight(&self) -> u64 {
        self.text_size() + ENTRY_OVERHEAD / 2
    }

    /// What it counts against the size limit: its bytes, its share of the index, and its rows.
    pub fn disk_weight(&self) -> u64 {
        let values: u64 = self.all_parts().map(|part| u64::from(part.size)).sum();
        let app_formats: u64 = self.ever_attached.iter().map(|&(_, size)| u64::from(size)).sum();
        values + app_formats + 2 * self.text_size() + ENTRY_OVERHEAD + self.events * EVENT_OVERHEAD
    }

    pub(crate) fn guest_weight(&self) -> u64 {
        if self.belongs_to_guests { self.disk_weight() } else { 0 }
    }
}

/// `None` unless the value takes every byte.
fn decode_whole<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}
