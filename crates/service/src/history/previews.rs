//! Storing the previews of long entries, and loading them for lists.

use cliplog_protocol::Result;
use cliplog_store::{Derivation, Derived, Entry, EntryId, Snapshot};

use super::loading::Viewer;
use super::state::History;
use super::strikes::Task;
use crate::policy::{SeenPreview, View, needs_preview};

impl History {
    /// `None` for a short entry, and for one that is not shown. A preview that is missing is asked for.
    pub(super) fn preview(&self, view: &View, snapshot: &Snapshot, entry: &Entry) -> Option<SeenPreview> {
        if !needs_preview(entry) || !view.shows(entry) {
            return None;
        }
        let preview = load(view, snapshot, entry);
        if preview.is_none() {
            self.ask_for_preview(entry);
        }
        preview
    }

    pub(super) fn ask_for_preview(&self, entry: &Entry) {
        if needs_preview(entry) && self.wanted_previews.lock().insert(entry.id) {
            self.signals.indexing.raise();
        }
    }

    /// Makes those that were asked for, newest first.
    pub fn store_previews(&self) -> Result<()> {
        while !self.is_closing() {
            let Some(id) = self.wanted_previews.lock().pop_last() else { break };
            self.store_preview(id)?;
        }
        Ok(())
    }

    fn store_preview(&self, id: EntryId) -> Result<()> {
        let view = View::owner(self.policy());
        let snapshot = self.store.snapshot()?;
        let lacks_one = |entry: &Entry| needs_preview(entry) && load(&view, &snapshot, entry).is_none();
        let Some(entry) = snapshot.entry(id)?.filter(lacks_one) else { return Ok(()) };
        let Some(attempt) = self.strikes.begin(Task::Preview, id) else { return Ok(()) };
        let face =
            |view: &View| Some(Viewer::new(view, &snapshot).present_text(&entry).ok()?.into_face(&entry));
        let preview = view.make_preview(&entry, face);
        drop(attempt);
        drop(snapshot);
        let Some(preview) = preview else { return Ok(()) };
        let bytes = postcard::to_stdvec(&preview).expect("a preview is plain data");
        self.store_derived(&entry, Derivation::Preview, &bytes)
    }
}

fn load(view: &View, snapshot: &Snapshot, entry: &Entry) -> Option<SeenPreview> {
    let Derived::Done(blob) = entry.derived(Derivation::Preview) else { return None };
    view.see_preview(entry, postcard::from_bytes(&snapshot.blob(blob).ok()?).ok()?)
}
