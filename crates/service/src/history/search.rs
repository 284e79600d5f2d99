//! Searching. The index only proposes: each hit is checked against what the view shows.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::RangeInclusive;

use cliplog_formats::Format;
use cliplog_protocol::model::{Mode, Page, Room, Search};
use cliplog_protocol::{Error, Pattern, Reason, Result, time};
use cliplog_store::search::{Face, Query, Rank};
use cliplog_store::{Entry, EntryId, Micros, Position, Snapshot};
use serde::{Deserialize, Serialize};

use super::cursors::{decode_cursor, encode_cursor, parse_mark};
use super::entries::current;
use super::loading::Viewer;
use super::state::History;
use crate::outcome::Outcome;
use crate::policy::{Head, Seen, SeenPreview, View, index_key};

const DEFAULT_LIMIT: usize = 20;
/// A page of uncut texts ends early once it holds this many bytes.
const PAGE_BYTES: usize = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    rank: Option<Rank>,
    /// The current entry, where the first page showed it out of its order.
    hoisted: Option<EntryId>,
}

impl History {
    /// One page. `on_clipboard` is what became of the copy that the clipboard holds.
    pub fn search(
        &self,
        view: &View,
        search: &Search,
        pattern: &Pattern,
        room: Room,
        on_clipboard: Option<&Outcome>,
    ) -> Result<Page> {
        let (period, within) = self.bounds_of(search)?;
        let mut cursor: Cursor = search.cursor.as_deref().map(decode_cursor).transpose()?.unwrap_or_default();
        let mark = self.store.mark();
        let snapshot = self.store.snapshot()?;
        let viewer = Viewer::new(view, &snapshot);
        // A commit can land between the mark and the snapshot; what it holds must not come again.
        let newest = snapshot.positions(Position::FIRST..=Position::LAST)?.next_back().transpose()?;
        let latest = newest.map_or(mark, |newest| newest.at.max(mark));
        let current = current(view, &snapshot, on_clipboard)?;
        let current_id = current.as_ref().ok().map(|entry| entry.id);
        let preview = |entry: &Entry| {
            let preview = self.preview(view, &snapshot, entry)?;
            can_answer(&preview, search, pattern, room).then_some(preview)
        };
        let face = |entry: &Entry| match preview(entry) {
            _ if !period.contains(&entry.copied_at) => None,
            Some(preview) => Some(preview.searched.into_face()),
            None => viewer.face(entry),
        };
        let summarise = |entry: &Entry, face: &Face, match_start| {
            let (shown, length) = match preview(entry) {
                Some(SeenPreview { shown, .. }) => {
                    let length = shown.length;
                    (Some(shown.into_face()), Some(length))
                }
                None => (view.face_on_screen(face), None),
            };
            let (face, match_start) = match &shown {
                Some(shown) => (shown, pattern.find(&shown.text).map_or(0, |found| found.start)),
                None => (face, match_start),
            };
            let offset = offset_around(&face.text, match_start, room.characters);
            let (mut summary, _) =
                view.summary(viewer.listed(entry, current_id), face, offset, room.characters);
            if let Some(length) = length {
                summary.truncated |= length > summary.length;
                summary.length = length;
            }
            summary
        };

        let mut entries = Vec::new();
        if is_first_page_of_all(search)
            && let Ok(entry) = &current
            && let Some(face) = face(entry)
        {
            entries.push(summarise(entry, &face, 0));
            cursor.hoisted = current_id;
        }
        let limit = search.limit.unwrap_or(DEFAULT_LIMIT).min(room.entries);
        let query = Query {
            within,
            kind: search.kind,
            app: search.app.as_deref(),
            pinned: search.pinned,
            after: cursor.rank,
            ..unfiltered(view, pattern, &face)
        };
        let mut bytes = 0;
        let mut has_more = false;
        snapshot.search(&query, |hit| {
            if Some(hit.entry.id) == cursor.hoisted {
                return Continue(());
            }
            has_more = entries.len() >= limit || bytes > PAGE_BYTES;
            if has_more {
                return Break(());
            }
            let summary = summarise(&hit.entry, &hit.face, hit.start);
            bytes += summary.text.len();
            cursor.rank = Some(hit.rank);
            entries.push(summary);
            Continue(())
        })?;
        if self.store.has_index_damage() {
            self.signals.chores.raise();
        }
        Ok(Page {
            entries,
            next_cursor: has_more.then(|| encode_cursor(&cursor)),
            latest: latest.to_string(),
            clipboard: current.err().filter(|_| !has_query(search)),
        })
    }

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

    /// The first and last microsecond of what an argument names.
    pub(super) fn period(&self, argument: &str, text: Option<&str>) -> Result<Option<(Micros, Micros)>> {
        let Some(text) = text else { return Ok(None) };
        let now = time::timestamp(self.now()).to_zoned_datetime(jiff::tz::TimeZone::system());
        time::period(text, &now).map(Some).map_err(|problem| Error::invalid(argument, problem))
    }

    /// The times that a search allows, and the stretch of the order in which such entries can stand.
    fn bounds_of(&self, search: &Search) -> Result<(RangeInclusive<Micros>, RangeInclusive<Position>)> {
        let after = search.after.as_deref().map(|mark| parse_mark("after", mark)).transpose()?;
        let since = self.period("since", search.since.as_deref())?.map_or(Micros::MIN, |(start, _)| start);
        let until = self.period("until", search.until.as_deref())?.map_or(Micros::MAX, |(_, end)| end);
        let first = since.max(after.map_or(Micros::MIN, |mark| mark.saturating_add(1)));
        let last = until.saturating_add(self.store.moment().greatest_lead);
        Ok((since..=until, Position { at: first, id: 0 }..=Position { at: last, id: EntryId::MAX }))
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

fn unfiltered<'q>(view: &View, pattern: &'q Pattern, face: &'q dyn Fn(&Entry) -> Option<Face>) -> Query<'q> {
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

/// Whether the start of a long entry gives the same line in a list as all of it would.
fn can_answer(preview: &SeenPreview, search: &Search, pattern: &Pattern, room: Room) -> bool {
    let is_literal = !has_query(search) || search.mode.unwrap_or_default() == Mode::Substring;
    let holds_the_line = |head: &Head| {
        pattern.find(&head.text).is_some_and(|found| head.reaches(found.start, room.characters))
    };
    is_literal && holds_the_line(&preview.searched) && holds_the_line(&preview.shown)
}

fn has_query(search: &Search) -> bool {
    search.query.as_ref().is_some_and(|query| !query.is_empty())
}

fn is_first_page_of_all(search: &Search) -> bool {
    let bounds = [&search.app, &search.since, &search.until, &search.after, &search.cursor];
    let is_filtered =
        search.kind.is_some() || search.pinned.is_some() || bounds.iter().any(|bound| bound.is_some());
    !has_query(search) && !is_filtered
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
