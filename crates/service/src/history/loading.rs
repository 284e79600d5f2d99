//! Loading an entry's values and handing them to a view.

use cliplog_protocol::{Error, Result};
use cliplog_store::search::Face;
use cliplog_store::{Entry, EntryId, Mode, Part, Reader};

use crate::policy::{Listed, Seen, View};

/// The history as one audience reads it.
pub(super) struct Viewer<'v, 's, M: Mode> {
    pub view: &'v View,
    pub reader: &'v Reader<'s, M>,
}

impl<'v, 's, M: Mode> Viewer<'v, 's, M> {
    pub fn new(view: &'v View, reader: &'v Reader<'s, M>) -> Self {
        Self { view, reader }
    }

    pub fn entry(&self, id: EntryId) -> Result<Entry> {
        self.view.entry(id, self.reader.entry(id)?)
    }

    pub fn present(&self, entry: &Entry) -> Result<Seen> {
        let content = self.reader.content(&entry.parts)?;
        Ok(self.view.see_with(content, recognised_text(self.reader, entry), entry.allowed))
    }

    /// As [`Self::present`], without loading the image.
    pub fn present_text(&self, entry: &Entry) -> Result<Seen> {
        let content = self.reader.textual_content(&entry.parts)?;
        Ok(self.view.see_with(content, recognised_text(self.reader, entry), entry.allowed))
    }

    pub fn earlier(&self, parts: &[Part]) -> Result<Seen> {
        Ok(self.view.see(self.reader.content(parts)?))
    }

    /// The present value, then the earlier ones. A damaged value is left out.
    pub fn values(&self, entry: &Entry) -> impl Iterator<Item = Seen> {
        let earlier = entry.earlier.iter().rev().map(|value| self.earlier(&value.parts));
        std::iter::once(self.present(entry)).chain(earlier).flatten()
    }

    /// `None` where the entry is not shown, or is damaged.
    pub fn face(&self, entry: &Entry) -> Option<Face> {
        if !self.view.shows(entry) {
            return None;
        }
        Some(self.present_text(entry).ok()?.into_face(entry))
    }

    /// Whether a copy by this viewer may merge with `twin`, which holds the same value.
    pub fn may_merge_with(&self, twin: &Entry) -> bool {
        self.present_text(twin).is_ok_and(|seen| self.view.may_merge_with(twin, &seen))
    }

    /// As it is stored.
    pub fn address(&self, entry: &Entry) -> Option<String> {
        self.reader.label(entry.source_address?)
    }

    /// Whether a guest's `face` has a mask that was not in the copy itself.
    pub fn has_mask(&self, entry: &Entry, face: &Face) -> bool {
        self.view.reads_as_masked(&face.text) && self.present_text(entry).is_ok_and(|seen| seen.has_mask)
    }

    /// What an edit took out may still be spelled in the entry's address.
    fn was_masked(&self, entry: &Entry) -> bool {
        let Some(first) = entry.earlier.first() else { return false };
        Viewer::new(&self.view.as_guest(), self.reader).earlier(&first.parts).is_ok_and(|seen| seen.has_mask)
    }

    pub fn listed<'e>(&self, entry: &'e Entry, current: Option<EntryId>, is_masked: bool) -> Listed<'e> {
        let app = entry.app.and_then(|app| self.reader.label(app));
        let name = entry.pin_name.and_then(|name| self.reader.label(name));
        let address = self
            .address(entry)
            .and_then(|address| self.view.address(&address, is_masked || self.was_masked(entry)));
        let device = entry.device.and_then(|name| self.reader.label(name));
        Listed { entry, app, device, address, is_masked, name, is_current: current == Some(entry.id) }
    }
}

/// For the owner, who sees every entry.
pub(super) fn existing_entry(reader: &Reader<impl Mode>, id: EntryId) -> Result<Entry> {
    reader.entry(id)?.ok_or_else(|| Error::no_entry(id))
}

/// The entry as it is now, unless it has gone or has another value than `before`.
pub(super) fn unchanged_entry(reader: &Reader<impl Mode>, before: &Entry) -> Result<Option<Entry>> {
    Ok(reader.entry(before.id)?.filter(|now| now.parts == before.parts))
}

/// Empty where there is none.
pub(super) fn recognised_text(reader: &Reader<impl Mode>, entry: &Entry) -> String {
    entry.recognised.and_then(|part| reader.label(part.blob)).unwrap_or_default()
}

/// Where that cannot be read, an entry counts as hidden.
pub(super) fn is_hidden_in(reader: &Reader<impl Mode>) -> impl Fn(EntryId) -> bool {
    |id| reader.is_hidden(id).unwrap_or(true)
}
