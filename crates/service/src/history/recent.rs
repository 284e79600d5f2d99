//! A cache of the newest entries' faces: their texts as a view shows them. Every list and every first key of
//! a search is answered from these, and unsealing and masking them again would be most of that work.

use std::collections::BTreeMap;

use cliplog_store::search::Face;
use cliplog_store::{Entry, EntryId, Part};
use parking_lot::Mutex;

use crate::policy::View;

/// Only entries among this many highest ids are kept.
const CACHED_IDS: EntryId = 1024;
const TEXT_LIMIT: usize = 32 << 10;
const SIZE_LIMIT: usize = 2 << 20;

#[derive(Default)]
pub(super) struct RecentFaces(Mutex<Faces>);

#[derive(Default)]
struct Faces {
    /// By the entry, and whether it is a guest who reads.
    known: BTreeMap<(EntryId, bool), CachedFace>,
    size: usize,
    was_used: bool,
}

/// A face, with all that it depends on.
struct CachedFace {
    parts: Vec<Part>,
    recognised: Option<Part>,
    is_allowed: bool,
    edition: u64,
    face: Face,
}

impl CachedFace {
    fn is_for(&self, entry: &Entry, view: &View) -> bool {
        let is_same_value = self.parts == entry.parts && self.recognised == entry.recognised;
        is_same_value && self.is_allowed == entry.allowed && self.edition == view.edition()
    }
}

impl RecentFaces {
    /// `load` gives the face that the view has of the entry.
    pub fn face(
        &self,
        view: &View,
        entry: &Entry,
        last_id: EntryId,
        load: impl FnOnce() -> Option<Face>,
    ) -> Option<Face> {
        if entry.id + CACHED_IDS <= last_id || !view.shows(entry) {
            return load();
        }
        let key = (entry.id, view.is_guest());
        let mut faces = self.0.lock();
        faces.was_used = true;
        if let Some(known) = faces.known.get(&key).filter(|known| known.is_for(entry, view)) {
            return Some(known.face.clone());
        }
        drop(faces);
        let face = load()?;
        let mut faces = self.0.lock();
        if face.text.len() <= TEXT_LIMIT && faces.size < SIZE_LIMIT {
            let Entry { parts, recognised, allowed, .. } = entry.clone();
            let known = CachedFace {
                parts,
                recognised,
                is_allowed: allowed,
                edition: view.edition(),
                face: face.clone(),
            };
            faces.size += face.text.len();
            faces.known.insert(key, known);
        }
        Some(face)
    }

    /// Whether it was asked since the last call.
    pub fn take_use(&self) -> bool {
        std::mem::take(&mut self.0.lock().was_used)
    }

    pub fn clear(&self) {
        *self.0.lock() = Faces::default();
    }
}
