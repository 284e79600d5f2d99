//! Forgetting on request: erasing the entries, and naming others that hold the same text.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::ControlFlow::{Break, Continue};

use cliplog_protocol::model::Forgotten;
use cliplog_protocol::{Error, Pattern, Result};
use cliplog_store::{Actor, Batch, EntryId};

use super::erasing::Erasure;
use super::loading::Viewer;
use super::matching::each_match;
use super::state::History;
use crate::policy::View;
use crate::retry::until_uninterrupted;

/// Bounds on looking for other entries that hold a forgotten text.
const SEARCHED_ENTRIES: usize = 20;
const SEARCHED_HOLDERS: usize = 50;
const SEARCHED_BYTES: usize = 1000;
/// A shorter text is inside other entries by chance. A PIN has this many characters.
const SHORTEST_SEARCHED: usize = 4;

impl History {
    pub fn delete(&self, view: &View, id: EntryId) -> Result<()> {
        let checked = |batch: &Batch, _| {
            view.check_delete(&Viewer::new(view, batch).entry(id)?)?;
            Ok(vec![id])
        };
        self.erase(view.actor(), Erasure::Forget, checked)?;
        Ok(())
    }

    /// Erases what has turned out to be a password, unless it was there before its last so many copies.
    pub fn take_back(&self, id: EntryId, copies: u64) -> Result<()> {
        self.erase(Actor::Owner, Erasure::Forget, |batch, _| {
            let is_new = batch.entry(id)?.is_some_and(|entry| entry.copy_count <= copies);
            Ok(if is_new { vec![id] } else { Vec::new() })
        })?;
        Ok(())
    }

    /// Passes over ids that are not in use, unless all of them are such.
    pub fn forget(&self, view: &View, ids: BTreeSet<EntryId>) -> Result<Forgotten> {
        let ids = Vec::from_iter(ids);
        let texts =
            Vec::from_iter(ids.iter().take(SEARCHED_ENTRIES).filter_map(|&id| self.text_of(view, id)));
        // How many of the first ids are known to be gone, so that no chunk looks at them again.
        let gone = Cell::new(0);
        let forgotten = self.erase(Actor::Owner, Erasure::Forget, |batch, most| {
            let mut chosen = Vec::new();
            for (place, &id) in ids.iter().enumerate().skip(gone.get()) {
                if chosen.len() == most {
                    break;
                }
                if batch.entry(id)?.is_some() {
                    chosen.push(id);
                } else if chosen.is_empty() {
                    gone.set(place + 1);
                }
            }
            Ok(chosen)
        })?;
        if forgotten == 0
            && let Some(&id) = ids.first()
        {
            return Err(Error::no_entry(id));
        }
        let remaining = until_uninterrupted(|| Ok(self.store.snapshot()?.entry_count()?))?;
        if remaining == 0 {
            self.store.sweep()?;
        }
        let mut still_in = BTreeSet::new();
        for text in &texts {
            still_in.extend(until_uninterrupted(|| self.holders_of(view, text))?);
        }
        Ok(Forgotten { forgotten, still_in: still_in.into_iter().collect() })
    }

    fn text_of(&self, view: &View, id: EntryId) -> Option<String> {
        let snapshot = self.store.snapshot().ok()?;
        let viewer = Viewer::new(view, &snapshot);
        let text = viewer.face(&viewer.entry(id).ok()?)?.text;
        Some(text).filter(|text| !text.trim().is_empty())
    }

    fn holders_of(&self, view: &View, text: &str) -> Result<Vec<EntryId>> {
        let snapshot = self.store.snapshot()?;
        let viewer = Viewer::new(view, &snapshot);
        let mut holders = Vec::from_iter(snapshot.holders_of(text.as_bytes())?.iter().map(|entry| entry.id));
        let text = text.trim();
        if text.chars().take(SHORTEST_SEARCHED).count() < SHORTEST_SEARCHED {
            return Ok(holders);
        }
        let start = Pattern::substring(&text[..text.floor_char_boundary(SEARCHED_BYTES)]);
        let mut checked = 0;
        each_match(view, &snapshot, &start, |entry| {
            if viewer.face(&entry).is_some_and(|face| face.text.contains(text)) {
                holders.push(entry.id);
            }
            checked += 1;
            if checked < SEARCHED_HOLDERS { Continue(()) } else { Break(()) }
        })?;
        Ok(holders)
    }
}
