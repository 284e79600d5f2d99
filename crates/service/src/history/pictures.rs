//! Small pictures of the entries' images, for the owner's lists.

use cliplog_formats::{Format, Representation, picture};
use cliplog_protocol::model::Picture;
use cliplog_protocol::{Error, Result};
use cliplog_store::{Derivation, Derived, Entry, EntryId, Snapshot};

use super::loading::existing_entry;
use super::state::History;

/// No screen has room for more.
const SIDE_LIMIT: u32 = 4096;

impl History {
    pub fn picture(&self, id: EntryId, width: u32, height: u32) -> Result<Picture> {
        let is_thumbnail = (width, height) == Picture::THUMBNAIL;
        let snapshot = self.store.snapshot()?;
        let entry = existing_entry(&snapshot, id)?;
        if is_thumbnail && let Some(stored) = load_thumbnail(&snapshot, &entry) {
            return Ok(stored);
        }
        let content = snapshot.content(&entry.parts)?;
        drop(snapshot);
        let image = content.get(Format::Image);
        let image = image.ok_or_else(|| Error::no_format(Some(Format::Image), "the entry has none"))?;
        let picture = shrink(image, width.min(SIDE_LIMIT), height.min(SIDE_LIMIT))
            .map_err(|error| Error::of_format(Format::Image, image.bytes.len(), error))?;
        if is_thumbnail && let Err(error) = self.store_thumbnail(&entry, &picture) {
            tracing::debug!("a thumbnail was not stored: {error}");
        }
        Ok(picture)
    }

    fn store_thumbnail(&self, entry: &Entry, picture: &Picture) -> Result<()> {
        let stored = (picture, &picture.pixels[..]);
        let bytes = postcard::to_stdvec(&stored).expect("a picture is plain data");
        self.store_derived(entry, Derivation::Thumbnail, &bytes)
    }
}

fn shrink(
    image: &Representation,
    width: u32,
    height: u32,
) -> std::result::Result<Picture, cliplog_formats::Error> {
    let full_size = picture::dimensions(image)?;
    let small = picture::thumbnail(image, width, height)?;
    Ok(Picture { width: small.width(), height: small.height(), full_size, pixels: small.into_raw().into() })
}

fn load_thumbnail(snapshot: &Snapshot, entry: &Entry) -> Option<Picture> {
    let Derived::Done(blob) = entry.derived(Derivation::Thumbnail) else { return None };
    let bytes = snapshot.blob(blob).ok()?;
    let (picture, pixels): (Picture, &[u8]) = postcard::from_bytes(&bytes).ok()?;
    Some(Picture { pixels: bytes.slice_ref(pixels), ..picture })
}
