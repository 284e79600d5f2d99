//! What the index is told about each entry. The indexing worker says when.

use cliplog_protocol::Result;
use cliplog_store::search::{Audience, Face};
use cliplog_store::{Document, Entry, Lens, Snapshot};

use super::loading::Viewer;
use super::state::History;
use crate::policy::{Seen, View};

/// Gives an entry one document, or one for each audience where guests see it masked.
struct BothViews<'h> {
    history: &'h History,
    owner: View,
    guest: View,
}

impl Lens for BothViews<'_> {
    fn edition(&self) -> u64 {
        self.guest.edition()
    }

    fn documents(&self, snapshot: &Snapshot, entry: &Entry) -> Vec<Document> {
        let for_guests = Vec::from_iter(Viewer::new(&self.guest, snapshot).values(entry));
        if !for_guests.iter().any(|seen| seen.is_masked) {
            return Vec::from_iter(document(&self.guest, None, entry, &for_guests));
        }
        let for_owner = Vec::from_iter(Viewer::new(&self.owner, snapshot).values(entry));
        let owners = document(&self.owner, Some(Audience::Owner), entry, &for_owner);
        let guests = document(&self.guest, Some(Audience::Guest), entry, &for_guests);
        owners.into_iter().chain(guests).collect()
    }

    fn is_cancelled(&self) -> bool {
        self.history.is_closing()
    }
}

fn document(view: &View, audience: Option<Audience>, entry: &Entry, values: &[Seen]) -> Option<Document> {
    let Face { text, kind } = values.first()?.face(entry);
    let keys = values.iter().flat_map(|seen| view.index_keys(seen)).collect();
    Some(Document { audience, text, kind, keys })
}

impl History {
    /// Builds one segment, and says whether there was one to build. Without `allow_partial`, only a
    /// full one is worth it.
    pub fn index_step(&self, allow_partial: bool) -> Result<bool> {
        let policy = self.policy();
        let lens =
            BothViews { history: self, owner: View::owner(policy.clone()), guest: View::guest(policy) };
        Ok(self.store.index_step(&lens, allow_partial)?)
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
