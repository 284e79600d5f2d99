//! The one place that decides how stored and live content reads to each audience.
//!
//! Masking happens on reading, so a new pattern covers old entries, imports and edits alike.

use std::borrow::Cow;
use std::sync::Arc;

use cliplog_formats::{Content, Format, Kind, Representation};
use cliplog_store::search::{Audience, Face};
use cliplog_store::{Document, Entry, EntryId, Lens, Mode, Part, Reader, Snapshot};
use ring::hmac;

use crate::config::Settings;
use crate::model::{Holding, Value};
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct View<'e> {
    pub audience: Audience,
    pub settings: Arc<Settings>,
    pub id_key: &'e hmac::Key,
}

/// Content as one audience may see it.
pub(crate) struct Seen {
    pub content: Content,
    pub is_masked: bool,
    recognised: String,
}

impl Seen {
    /// The text for lists and searches.
    pub fn text(&self) -> Cow<'_, str> {
        join(self.content.text(), &self.recognised)
    }

    pub fn formats(&self) -> Vec<Format> {
        self.content.iter().map(Representation::format).collect()
    }

    pub fn face(&self, entry: &Entry) -> Face {
        // The stored kind could tell of a format that masking took away.
        let kind: Kind = if self.is_masked { self.content.kind() } else { entry.kind };
        Face { text: self.text().into_owned(), kind }
    }
}

fn join<'a>(text: Cow<'a, str>, recognised: &'a str) -> Cow<'a, str> {
    match (text.is_empty(), recognised.is_empty()) {
        (_, true) => text,
        (true, false) => recognised.into(),
        (false, false) => format!("{text}\n{recognised}").into(),
    }
}

impl View<'_> {
    pub fn is_guest(&self) -> bool {
        self.audience == Audience::Guest
    }

    pub fn has_credential(&self, content: &Content) -> bool {
        let credentials = &self.settings.credentials;
        content.iter().filter_map(|value| value.decode().ok()).any(|text| credentials.are_in(&text))
            // Markup can spell a credential with tags or entities in it.
            || matches!(content.text(), Cow::Owned(derived) if credentials.are_in(&derived))
    }

    /// Whether the text that was recognised in an image holds a credential by today's patterns.
    pub fn knows_credential_in(&self, snapshot: &Snapshot, image: &Representation) -> Result<bool> {
        let holders = snapshot.holders_of(&image.bytes)?;
        Ok(holders.iter().any(|entry| self.settings.credentials.are_in(&recognised(snapshot, entry))))
    }

    pub fn see(&self, content: Content) -> Seen {
        self.see_with(content, String::new())
    }

    fn see_with(&self, content: Content, recognised: String) -> Seen {
        let credentials = &self.settings.credentials;
        let is_in_picture = || !recognised.is_empty() && credentials.are_in(&recognised);
        if !self.is_guest() || !(self.has_credential(&content) || is_in_picture()) {
            return Seen { content, is_masked: false, recognised };
        }
        let masked = credentials.mask(&join(content.text(), &recognised)).into_owned();
        Seen { content: Content::from_text(masked), is_masked: true, recognised: String::new() }
    }

    pub fn see_holding(&self, holding: Holding) -> Holding {
        let mask = |text: String| self.settings.credentials.mask(&text).into_owned();
        match holding {
            _ if !self.is_guest() => holding,
            Holding::Value(text) => Holding::Value(mask(text)),
            Holding::Items(items) => Holding::Items(items.into_iter().map(mask).collect()),
        }
    }

    pub fn shows(&self, entry: &Entry) -> bool {
        !(entry.hidden && self.is_guest())
    }

    /// A hidden entry gives a guest what an unused id gives.
    pub fn entry(&self, reader: &Reader<impl Mode>, id: EntryId) -> Result<Entry> {
        reader.entry(id)?.filter(|entry| self.shows(entry)).ok_or_else(|| Error::no_entry(id))
    }

    pub fn present(&self, reader: &Reader<impl Mode>, entry: &Entry) -> Result<Seen> {
        Ok(self.see_with(reader.content(&entry.parts)?, recognised(reader, entry)))
    }

    /// As [`Self::present`], without loading the image.
    pub fn present_text(&self, reader: &Reader<impl Mode>, entry: &Entry) -> Result<Seen> {
        Ok(self.see_with(reader.textual_content(&entry.parts)?, recognised(reader, entry)))
    }

    pub fn earlier(&self, reader: &Reader<impl Mode>, parts: &[Part]) -> Result<Seen> {
        Ok(self.see(reader.content(parts)?))
    }

    /// The present value, then the earlier ones. A damaged value is left out.
    pub fn values(&self, reader: &Reader<impl Mode>, entry: &Entry) -> impl Iterator<Item = Seen> {
        let earlier = entry.earlier.iter().rev().map(|value| self.earlier(reader, &value.parts));
        std::iter::once(self.present(reader, entry)).chain(earlier).flatten()
    }

    pub fn face(&self, reader: &Reader<impl Mode>, entry: &Entry) -> Option<Face> {
        Some(self.shows(entry).then(|| self.present_text(reader, entry))?.ok()?.face(entry))
    }

    /// Images and Markdown are named by what they are made from, so that naming converts nothing.
    fn digest(&self, format: Format, source: &Representation) -> [u8; 16] {
        let mut digest = hmac::Context::with_key(self.id_key);
        digest.update(format.name().as_bytes());
        digest.update(&[0]);
        digest.update(source.decode().as_ref().map_or(&source.bytes[..], |text| text.as_bytes()));
        digest.sign().as_ref().as_chunks().0[0]
    }

    pub fn id_of(&self, format: Format, source: &Representation) -> String {
        hex::encode(self.digest(format, source))
    }

    fn digests(&self, seen: &Seen) -> impl Iterator<Item = (Format, [u8; 16])> {
        let formats = seen.content.iter().map(Representation::format).chain([Format::Markdown]);
        formats.filter_map(|format| Some((format, self.digest(format, seen.content.get(format)?))))
    }

    pub fn format_with_id(&self, seen: &Seen, id: &str) -> Option<Format> {
        self.digests(seen).find(|(_, digest)| hex::encode(digest) == id).map(|(format, _)| format)
    }

    /// What the index knows a representation id by.
    pub fn index_key(id: &str) -> Option<u32> {
        hex::FromHex::from_hex(id).ok().map(short_key)
    }

    pub fn value(&self, seen: &Seen, format: Format) -> Result<Value> {
        let source =
            seen.content.get(format).ok_or_else(|| Error::no_format(Some(format), "it is not on offer"))?;
        let mut bytes =
            source.value(format).map_err(|error| Error::of_format(format, source.bytes.len(), error))?;
        if !self.is_guest() && source.encoding == cliplog_formats::Encoding::Utf8 {
            // The owner's pipes take bytes that are not UTF-8 as well.
            bytes = source.bytes.clone();
        } else if self.is_guest() && format == Format::Markdown {
            bytes = self.settings.credentials.mask(&String::from_utf8_lossy(&bytes)).into_owned().into();
        }
        let as_served = Representation::new(cliplog_formats::Encoding::Png, bytes.clone());
        let dimensions = (format == Format::Image).then(|| cliplog_formats::picture::dimensions(&as_served));
        Ok(Value {
            format,
            bytes,
            representation_id: self.id_of(format, source),
            available_formats: seen.formats(),
            dimensions: dimensions.and_then(std::result::Result::ok),
        })
    }
}

fn short_key(digest: [u8; 16]) -> u32 {
    u128::from_le_bytes(digest) as u32
}

fn recognised(reader: &Reader<impl Mode>, entry: &Entry) -> String {
    let bytes = entry.recognised.and_then(|part| reader.blob(part.blob).ok());
    bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
}

impl Lens for View<'_> {
    fn edition(&self) -> u64 {
        self.settings.credentials.edition
    }

    fn documents(&self, snapshot: &Snapshot, entry: &Entry) -> Vec<Document> {
        let view_of = |audience| Self { audience, ..self.clone() };
        let (guest, owner) = (view_of(Audience::Guest), view_of(Audience::Owner));
        let document = |view: &Self, audience, values: &[Seen]| {
            let Face { text, kind } = values.first()?.face(entry);
            let keys = values.iter().flat_map(|seen| view.digests(seen)).map(|(_, digest)| short_key(digest));
            Some(Document { audience, text, kind, keys: keys.collect() })
        };
        let for_guests = Vec::from_iter(guest.values(snapshot, entry));
        if !for_guests.iter().any(|seen| seen.is_masked) {
            return Vec::from_iter(document(&guest, None, &for_guests));
        }
        let for_owner =
            document(&owner, Some(Audience::Owner), &Vec::from_iter(owner.values(snapshot, entry)));
        for_owner.into_iter().chain(document(&guest, Some(Audience::Guest), &for_guests)).collect()
    }
}
