//! Visiting every entry that matches a pattern, with no filters and no pages.

use std::ops::ControlFlow::{self, Break, Continue};

use cliplog_formats::Format;
use cliplog_protocol::{Error, Pattern, Reason, Result};
use cliplog_store::search::{Face, Query};
use cliplog_store::{Entry, EntryId, Position, Snapshot};

use super::loading::Viewer;
use super::state::History;
use crate::policy::{Seen, View, index_key};

impl History {
    /// The value with this representation id, its entry, and the format that the id names.
    pub fn find_representation(&self, view: &View, id: &str) -> Result<(EntryId, Seen, Format)> {
        let snapshot = self.store.snapshot()?;
        let viewer = Viewer::new(view, &snapshot);
        let mut found = None;
        if let Some(key) = index_key(id) {
            each_match(view, &snapshot, &Pattern::key(key), |entry| {
                let named = |seen| view.format_with_id(&seen, id).map(|format| (entry.id, seen, format));
                found = viewer.values(&entry).find_map(named);
                if found.is_some() { Break(()) } else { Continue(()) }
            })?;
        }
        let hint = "Get the entry to see its representation ids.";
        found.ok_or_else(|| Error::new(Reason::NotFound, "The history has no such representation.", hint))
    }
}

/// Visits the entries that match, as the view sees them.
pub(super) fn each_match(
    view: &View,
    snapshot: &Snapshot,
    pattern: &Pattern,
    mut visit: impl FnMut(Entry) -> ControlFlow<()>,
) -> Result<()> {
    let viewer = Viewer::new(view, snapshot);
    let face = |entry: &Entry| viewer.face(entry);
    Ok(snapshot.search(&unfiltered(view, pattern, &face), |hit| visit(hit.entry))?)
}

pub(super) fn unfiltered<'q>(
    view: &View,
    pattern: &'q Pattern,
    face: &'q dyn Fn(&Entry) -> Option<Face>,
) -> Query<'q> {
    Query {
        pattern,
        audience: view.audience(),
        edition: view.edition(),
        face,
        within: Position::FIRST..=Position::LAST,
        kind: None,
        app: None,
        pinned: None,
        after: None,
    }
}
