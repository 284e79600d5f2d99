//! An entry: what its events add up to.

use cliplog_formats::{Encoding, Format, Kind};
use serde::{Deserialize, Serialize};

use crate::{BlobId, Change, Error, Event, Micros, Result};

pub type EntryId = u64;

/// The most earlier values that an entry should get, since each change rewrites the list of them.
pub const EARLIER_LIMIT: usize = 1000;

/// About what the rows of an entry, and of each further event, take on disk.
const ENTRY_OVERHEAD: u64 = 384;
const EVENT_OVERHEAD: u64 = 64;

/// A place in the order of copying.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub at: Micros,
    pub id: EntryId,
}

impl Position {
    pub const FIRST: Self = Self { at: Micros::MIN, id: 0 };
    pub const LAST: Self = Self { at: Micros::MAX, id: EntryId::MAX };

    pub fn before(self) -> Self {
        let borrowed = Self { at: self.at.saturating_sub(1), id: EntryId::MAX };
        self.id.checked_sub(1).map_or(borrowed, |id| Self { id, ..self })
    }

    pub fn after(self) -> Self {
        let carried = Self { at: self.at.saturating_add(1), id: 0 };
        self.id.checked_add(1).map_or(carried, |id| Self { id, ..self })
    }

    pub(crate) fn key(self) -> (Micros, EntryId) {
        (self.at, self.id)
    }
}

/// A stored representation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub encoding: Encoding,
    pub blob: BlobId,
    pub size: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EarlierValue {
    pub parts: Vec<Part>,
    pub replaced_at: Micros,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: EntryId,
    pub parts: Vec<Part>,
    pub kind: Kind,
    pub app: Option<BlobId>,
    pub copied_at: Micros,
    pub first_copied_at: Micros,
    pub copy_count: u64,
    pub pinned: bool,
    pub hidden: bool,
    pub expires_at: Option<Micros>,
    pub recognised: Option<Part>,
    /// Oldest first.
    pub earlier: Vec<EarlierValue>,
    /// Blobs that only past events still name.
    pub(crate) retired: Vec<BlobId>,
    pub(crate) last_event: u64,
    pub(crate) events: u64,
}

impl Entry {
    /// The entry after one more of its events. The live projection and every replay share this.
    pub(crate) fn after(before: Option<Self>, number: u64, event: &Event) -> Result<Self> {
        let copied_at = event.copied_at().unwrap_or(event.at);
        let mut entry = match (before, &event.change) {
            (None, &Change::Added { id, ref parts, kind, app, first_copied_at, copy_count, .. }) => Self {
                id,
                parts: parts.clone(),
                kind,
                app,
                copied_at,
                first_copied_at: first_copied_at.unwrap_or(copied_at),
                copy_count,
                pinned: false,
                hidden: false,
                expires_at: None,
                recognised: None,
                earlier: Vec::new(),
                retired: Vec::new(),
                last_event: number,
                events: 0,
            },
            (Some(entry), _) if event.previous == Some(entry.last_event) => entry,
            _ => return Err(Error::Damaged("an entry's events are out of order")),
        };
        (entry.last_event, entry.events) = (number, entry.events + 1);
        let mut retired = None;
        match event.change {
            Change::CopiedAgain { app, .. } => {
                (entry.copied_at, entry.copy_count) = (copied_at, entry.copy_count.saturating_add(1));
                retired = app.and_then(|app| entry.app.replace(app).filter(|&before| before != app));
            }
            Change::Edited { ref parts, kind, replaced_at, .. } => {
                let parts = std::mem::replace(&mut entry.parts, parts.clone());
                entry.earlier.push(EarlierValue { parts, replaced_at: replaced_at.unwrap_or(event.at) });
                entry.kind = kind;
                retired = entry.recognised.take().map(|text| text.blob);
            }
            Change::Pinned { pinned, .. } => entry.pinned = pinned,
            Change::Hidden { hidden, .. } => entry.hidden = hidden,
            Change::Expires { at, .. } => entry.expires_at = Some(at),
            Change::Recognised { text, .. } => retired = entry.recognised.replace(text).map(|text| text.blob),
            Change::Added { .. } | Change::Defined { .. } | Change::Noted { .. } => {}
        }
        entry.retired.extend(retired.filter(|blob| !entry.retired.contains(blob)));
        Ok(entry)
    }

    pub fn position(&self) -> Position {
        Position { at: self.copied_at, id: self.id }
    }

    /// The parts of the present value and of every earlier one.
    pub(crate) fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().chain(self.earlier.iter().flat_map(|value| &value.parts))
    }

    pub(crate) fn blobs(&self) -> Vec<BlobId> {
        let parts = self.all_parts().chain(&self.recognised).map(|part| part.blob);
        let mut blobs: Vec<_> = parts.chain(self.app).chain(self.retired.iter().copied()).collect();
        blobs.sort_unstable();
        blobs.dedup();
        blobs
    }

    pub(crate) fn awaits_recognition(&self) -> bool {
        self.kind == Kind::Image && self.recognised.is_none()
    }

    /// About how many bytes of text the index takes in for it.
    fn text_size(&self) -> u64 {
        let text = self.parts.iter().find(|part| part.encoding.format() != Format::Image);
        text.into_iter().chain(&self.recognised).map(|part| u64::from(part.size)).sum()
    }

    pub(crate) fn index_weight(&self) -> u64 {
        self.text_size() + ENTRY_OVERHEAD / 2
    }

    /// What it counts against the size limit: its bytes, its share of the index, and its rows.
    pub(crate) fn disk_weight(&self) -> u64 {
        let stored: u64 = self.all_parts().map(|part| u64::from(part.size)).sum();
        stored + 2 * self.text_size() + ENTRY_OVERHEAD + self.events * EVENT_OVERHEAD
    }
}
