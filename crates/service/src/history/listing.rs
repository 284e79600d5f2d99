//! An entry as a line of a list: the text that is searched, and the part of it that is shown.

use cliplog_protocol::model::{Mode, Room, Search, Summary};
use cliplog_protocol::{Pattern, Result};
use cliplog_store::search::Face;
use cliplog_store::{Entry, EntryId, Snapshot};

use super::loading::Viewer;
use super::state::History;
use crate::outcome::Outcome;
use crate::policy::{Head, SeenPreview, View};

/// Makes the lines of one page, from a stored preview or the cache where it can.
pub(super) struct Lister<'a> {
    pub history: &'a History,
    pub view: &'a View,
    pub snapshot: &'a Snapshot<'a>,
    pub search: &'a Search,
    pub pattern: &'a Pattern,
    pub room: Room,
    pub current: Option<EntryId>,
    pub last_id: EntryId,
}

impl History {
    /// The lines of those entries that exist, in the order given.
    pub fn list(
        &self,
        view: &View,
        ids: &[EntryId],
        room: Room,
        on_clipboard: Option<&Outcome>,
    ) -> Result<Vec<Summary>> {
        let snapshot = self.store.snapshot()?;
        let lister = Lister {
            history: self,
            view,
            snapshot: &snapshot,
            search: &Search::default(),
            pattern: &Pattern::ANY,
            room,
            current: on_clipboard.and_then(Outcome::entry),
            last_id: snapshot.last_id()?,
        };
        let mut lines = Vec::new();
        for &id in ids.iter().take(room.entries) {
            let Some(entry) = snapshot.entry(id)? else { continue };
            if let Some(face) = lister.face(&entry) {
                lines.push(lister.summary(&entry, &face, 0));
            }
        }
        Ok(lines)
    }
}

impl Lister<'_> {
    /// `None` where the entry is not shown.
    pub fn face(&self, entry: &Entry) -> Option<Face> {
        match self.preview(entry) {
            Some(preview) => Some(preview.searched.into_face()),
            None => {
                let load = || Viewer::new(self.view, self.snapshot).face(entry);
                self.history.recent.face(self.view, entry, self.last_id, load)
            }
        }
    }

    /// `match_start` is a byte of the face's text.
    pub fn summary(&self, entry: &Entry, face: &Face, match_start: usize) -> Summary {
        let viewer = Viewer::new(self.view, self.snapshot);
        let (shown, length, is_masked) = match self.preview(entry) {
            Some(SeenPreview { shown, is_masked, .. }) => {
                let length = shown.length;
                (Some(shown.into_face()), Some(length), is_masked)
            }
            None => {
                let on_screen = self.view.face_on_screen(face);
                let is_masked = on_screen.is_some() || viewer.has_mask(entry, face);
                (on_screen, None, is_masked)
            }
        };
        let (face, match_start) = match &shown {
            Some(shown) => (shown, self.pattern.find(&shown.text).map_or(0, |found| found.start)),
            None => (face, match_start),
        };
        let offset = offset_around(&face.text, match_start, self.room.characters);
        let listed = viewer.listed(entry, self.current, is_masked);
        let (mut summary, _) = self.view.summary(listed, face, offset, self.room.characters);
        if let Some(length) = length {
            summary.truncated |= length > summary.length;
            summary.length = length;
        }
        summary
    }

    /// The stored start of a long entry, where that gives the same line as all of it would.
    fn preview(&self, entry: &Entry) -> Option<SeenPreview> {
        let preview = self.history.preview(self.view, self.snapshot, entry)?;
        let is_literal = !has_query(self.search) || self.search.mode.unwrap_or_default() == Mode::Substring;
        let holds_the_line = |head: &Head| {
            self.pattern.find(&head.text).is_some_and(|found| head.reaches(found.start, self.room.characters))
        };
        let can_answer = is_literal && holds_the_line(&preview.searched) && holds_the_line(&preview.shown);
        can_answer.then_some(preview)
    }
}

pub(super) fn has_query(search: &Search) -> bool {
    search.query.as_ref().is_some_and(|query| !query.is_empty())
}

/// Where an excerpt starts, in characters, so that it shows the match at byte `start` with some lead.
fn offset_around(text: &str, start: usize, characters: usize) -> usize {
    let before = text[..start].chars().count();
    if before < characters / 2 {
        return 0;
    }
    let length = before + text[start..].chars().count();
    (before - characters / 4).min(length.saturating_sub(characters))
}
