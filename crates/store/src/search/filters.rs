//! A query's filters: a quick check of a segment's documents, and the exact one of an entry.

use std::collections::HashMap;

use cliplog_text::fold::fold;

use super::query::{Face, Hints, Query};
use crate::error::Result;
use crate::index::{Doc, Docs, Segment, full_edition};
use crate::log::{BlobId, Entry, Position, Reader, Reading, Stretch};

pub(super) struct Filters<'a> {
    pub log: &'a Reader<'a, Reading>,
    pub query: &'a Query<'a>,
    pub hints: Hints<'a>,
    /// Those of the present segment that have the hints' key.
    keyed: Option<Docs>,
    app_matches: HashMap<BlobId, bool>,
}

impl<'a> Filters<'a> {
    pub fn new(log: &'a Reader<'a, Reading>, query: &'a Query<'a>, hints: Hints<'a>) -> Self {
        Self { log, query, hints, keyed: None, app_matches: HashMap::new() }
    }

    pub fn are_set(&self) -> bool {
        let has_hint = self.hints.copied_by.is_some() || self.hints.key.is_some();
        has_hint || self.query.kind.is_some() || self.query.app.is_some()
    }

    pub fn stretches(&self) -> Result<Vec<Stretch>> {
        let edition = full_edition(self.query.edition);
        self.log.stretches(|record| record.edition == edition)
    }

    /// Readies [`Self::pass`] for this segment's documents, and says whether it can have a hit.
    pub fn enter(&mut self, segment: &Segment) -> Result<bool> {
        self.keyed = self.hints.key.map(|key| segment.with_key(key)).transpose()?;
        Ok(!self.keyed.as_ref().is_some_and(Docs::is_empty))
    }

    pub fn pass(&mut self, doc: Doc) -> bool {
        self.keyed.as_ref().is_none_or(|keyed| doc.is_among(keyed))
            && self.hints.copied_by.is_none_or(|time| doc.earliest_copy() <= time)
            && doc.is_for(self.query.audience)
            && self.query.kind.is_none_or(|kind| doc.is(kind))
            && (self.query.app.is_none() || self.is_from_app(doc.app()))
    }

    /// The entry at `position`, if it is still there, passes the filters and can be seen.
    pub fn seen(&mut self, position: Position) -> Result<Option<(Entry, Face)>> {
        let Some(entry) = self.log.entry(position.id)? else { return Ok(None) };
        let passes = entry.position() == position
            && self.query.pinned.is_none_or(|pinned| entry.pinned == pinned)
            && self.is_from_app(entry.app);
        if !passes {
            return Ok(None);
        }
        let Some(face) = (self.query.face)(&entry) else { return Ok(None) };
        let is_of_kind = self.query.kind.is_none_or(|kind| face.kind == kind);
        Ok(is_of_kind.then_some((entry, face)))
    }

    /// An entry's text as the audience sees it, whatever the filters say.
    pub fn text_of(&self, entry: &Entry) -> Option<String> {
        let face = self.hints.unfiltered_face.unwrap_or(self.query.face);
        face(entry).map(|face| face.text)
    }

    fn is_from_app(&mut self, app: Option<BlobId>) -> bool {
        let Some(wanted) = self.query.app else { return true };
        let matches =
            |app: &BlobId| self.log.label(*app).is_some_and(|name| fold(&name).contains(&fold(wanted)));
        app.is_some_and(|app| *self.app_matches.entry(app).or_insert_with_key(matches))
    }
}
