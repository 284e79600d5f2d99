//! Entries, in lists and one by one.

use cliplog_formats::{Representation, excerpt};
use cliplog_protocol::model::{Detail, Earlier, EntryId, NoEntry, StoredFormat, Summary, Value, Window};
use cliplog_protocol::time::{Micros, timestamp};
use cliplog_protocol::{Error, Result};
use cliplog_store::Entry;
use cliplog_store::search::Face;

use super::audience::View;
use super::content::Seen;
use crate::outcome::Outcome;

/// An entry, with what a list says of it beside its text.
pub(crate) struct Listed<'e> {
    pub entry: &'e Entry,
    pub app: Option<String>,
    pub device: Option<String>,
    /// As the view shows it.
    pub address: Option<String>,
    pub is_masked: bool,
    pub name: Option<String>,
    pub is_current: bool,
}

impl View {
    /// A hidden entry gives a guest what an unused id gives.
    pub fn entry(&self, id: EntryId, stored: Option<Entry>) -> Result<Entry> {
        stored.filter(|entry| self.shows(entry)).ok_or_else(|| Error::no_entry(id))
    }

    /// The entry that the clipboard holds. `stored` is the one that its outcome names.
    pub fn current(
        &self,
        outcome: Option<&Outcome>,
        stored: Option<Entry>,
    ) -> std::result::Result<Entry, NoEntry> {
        match outcome {
            None => Err(NoEntry::Unavailable),
            Some(Outcome::Empty) => Err(NoEntry::Empty),
            Some(Outcome::Withheld) => Err(NoEntry::Withheld),
            Some(Outcome::Unrecorded | Outcome::Failed(_)) => Err(NoEntry::Unrecorded),
            Some(Outcome::Entry(_)) if self.is_guest() => {
                stored.filter(|entry| self.shows(entry)).ok_or(NoEntry::Withheld)
            }
            Some(Outcome::Entry(_)) => stored.ok_or(NoEntry::Unrecorded),
        }
    }

    /// Also gives the offset at which the text goes on.
    pub fn summary(
        &self,
        Listed { entry, app, device, address, is_masked, name, is_current }: Listed,
        face: &Face,
        offset: usize,
        characters: usize,
    ) -> (Summary, Option<usize>) {
        let text = excerpt(&face.text, offset, characters);
        let summary = Summary {
            id: entry.id,
            kind: face.kind,
            text: text.text.to_owned(),
            length: text.length,
            truncated: text.is_cut(),
            text_offset: (text.offset > 0).then_some(text.offset),
            copied_at: timestamp(entry.copied_at),
            app: app.map(|app| self.name(&app).into_owned()),
            source_url: address,
            device: device.map(|name| self.name(&name).into_owned()),
            pinned: entry.pinned,
            name: name.map(|name| self.text(&name).into_owned()),
            current: is_current,
            hidden: entry.hidden,
            allowed: entry.allowed && !self.is_guest(),
            masked: is_masked,
        };
        (summary, text.next_offset)
    }

    /// `earlier` has each earlier value with the time at which it was replaced, newest first.
    /// `in_format` takes the place of the plain text.
    /// `listed` is told whether the text is masked.
    pub fn detail<'e>(
        &self,
        entry: &'e Entry,
        listed: impl FnOnce(bool) -> Listed<'e>,
        seen: &Seen,
        in_format: Option<Value>,
        earlier: impl Iterator<Item = (Seen, Micros)>,
        window: Window,
    ) -> Detail {
        let mut face = seen.face(entry);
        if let Some(value) = &in_format {
            face.text = String::from_utf8_lossy(&value.bytes).into_owned();
        }
        let on_screen = self.face_on_screen(&face);
        let shown = on_screen.as_ref().unwrap_or(&face);
        let is_masked = seen.has_mask || on_screen.is_some() || in_format.is_some_and(|value| value.masked);
        let (summary, next_offset) = self.summary(listed(is_masked), shown, window.offset, window.characters);
        let earlier = earlier.filter_map(|(seen, at)| self.earlier(&seen, at, window.earlier.characters));
        Detail {
            summary,
            next_offset,
            first_copied_at: timestamp(entry.first_copied_at),
            copy_count: entry.copy_count,
            formats: seen.content.iter().map(|value| self.stored_format(value)).collect(),
            earlier_values: earlier.collect(),
        }
    }

    fn stored_format(&self, value: &Representation) -> StoredFormat {
        StoredFormat {
            format: value.format(),
            bytes: value.decode().map_or(value.bytes.len(), |text| text.len()),
            representation_id: self.id_of(value.format(), value),
        }
    }

    fn earlier(&self, seen: &Seen, replaced_at: Micros, characters: usize) -> Option<Earlier> {
        let poorest = seen.content.iter().next()?;
        let whole = seen.text();
        let whole = if self.is_on_screen { self.text(&whole) } else { whole.as_ref().into() };
        let text = excerpt(&whole, 0, characters);
        Some(Earlier {
            text: text.text.to_owned(),
            length: text.length,
            truncated: text.is_cut(),
            masked: seen.has_mask,
            replaced_at: timestamp(replaced_at),
            representation_id: self.id_of(poorest.format(), poorest),
        })
    }
}
