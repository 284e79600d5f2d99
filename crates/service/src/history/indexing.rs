//! What the index is told about each entry. The indexing worker says when.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use cliplog_protocol::Result;
use cliplog_store::search::Face;
use cliplog_store::{Document, Entry, Lens, Snapshot};

use super::loading::Viewer;
use super::sites::site_keys;
use super::state::History;
use super::strikes::{Attempt, Task};
use crate::policy::View;

/// Gives an entry one document, or one for each audience where guests see it masked.
struct BothViews<'h> {
    history: &'h History,
    owner: View,
    guest: View,
    /// Each lasts until its entry's documents are indexed.
    attempt: Cell<Option<Attempt<'h>>>,
}

impl Lens for BothViews<'_> {
    fn edition(&self) -> u64 {
        self.guest.edition()
    }

    fn documents(&self, snapshot: &Snapshot, entry: &Entry) -> Vec<Document> {
        self.attempt.set(None);
        let make = || {
            self.history.ask_for_preview(entry);
            self.make_documents(snapshot, entry)
        };
        let made = self.history.strikes.guard(Task::Index, entry.id, entry.disk_weight(), make);
        let (documents, attempt) = made.unwrap_or_default();
        self.attempt.set(attempt);
        documents
    }

    fn is_cancelled(&self) -> bool {
        self.history.is_closing() || self.history.is_erasing_on_full_disk.load(Ordering::Relaxed)
    }
}

impl BothViews<'_> {
    fn make_documents(&self, snapshot: &Snapshot, entry: &Entry) -> Vec<Document> {
        let Some((guests, is_masked)) = document(&self.guest, snapshot, entry) else { return Vec::new() };
        if !is_masked {
            return vec![Document { audience: None, ..guests }];
        }
        let owners = document(&self.owner, snapshot, entry).map(|(owners, _)| owners);
        owners.into_iter().chain([guests]).collect()
    }
}

/// Also says whether any of the entry's values is masked. Only one earlier value is loaded at a time.
fn document(view: &View, snapshot: &Snapshot, entry: &Entry) -> Option<(Document, bool)> {
    let viewer = Viewer::new(view, snapshot);
    let mut keys = Vec::new();
    let mut is_masked = false;
    let mut face = None;
    for seen in viewer.values(entry) {
        keys.extend(view.index_keys(&seen));
        is_masked |= seen.is_masked;
        if face.is_none() {
            face = Some(seen.into_face(entry));
        }
    }
    let face = face?;
    keys.extend(site_keys(viewer.address(entry).as_deref(), &face));
    let Face { text, kind } = face;
    Some((Document { audience: Some(view.audience()), text, kind, keys }, is_masked))
}

impl History {
    /// Builds one segment, and says whether there was one to build. Without `allow_partial`, only a
    /// full one is worth it.
    pub fn index_step(&self, allow_partial: bool) -> Result<bool> {
        let policy = self.policy();
        let owner = View::owner(policy.clone());
        let lens = BothViews { history: self, owner, guest: View::guest(policy), attempt: Cell::default() };
        let built = self.store.index_step(&lens, allow_partial);
        if matches!(built, Ok(true)) {
            self.activity.note();
        }
        if built.as_ref().is_err_and(|error| error.is_damage())
            && let Some(attempt) = lens.attempt.take()
        {
            attempt.end_in_crash();
        }
        Ok(built?)
    }

    pub fn unindexed_count(&self) -> Result<u64> {
        let edition = View::guest(self.policy()).edition();
        Ok(self.store.snapshot()?.unindexed_count(edition)?)
    }

    /// Notices index files that are gone or do not open.
    pub fn inspect_index(&self) -> Result<()> {
        Ok(self.store.inspect_index()?)
    }

    /// Rises with each copy, so that indexing can tell whether they keep coming.
    pub fn copies_so_far(&self) -> u64 {
        self.queue.submitted()
    }
}
