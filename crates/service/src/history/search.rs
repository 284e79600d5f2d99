//! Searching. The index only proposes: each hit is checked against what the view shows.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow::{Break, Continue};
use std::ops::RangeInclusive;

use cliplog_protocol::model::{Page, Room, Search, Summary};
use cliplog_protocol::{Error, Pattern, Result, time};
use cliplog_store::search::{Face, Hints, Query, Rank};
use cliplog_store::{Entry, EntryId, Micros, Position};
use serde::{Deserialize, Serialize};

use super::cursors::{decode_cursor, encode_cursor, parse_mark};
use super::devices::DeviceFilter;
use super::entries::current;
use super::hints::{has_filter, hint};
use super::listing::{Lister, has_query};
use super::loading::Viewer;
use super::matching::unfiltered;
use super::sites::Site;
use super::snippets::{name_of, order_of};
use super::state::History;
use crate::outcome::Outcome;
use crate::policy::View;

/// A page of uncut texts ends early once it holds this many bytes.
const PAGE_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    /// The pins whose name matches, then the entries whose text does.
    History,
    /// The pins whose name or text matches.
    Snippets,
}

/// Where the next page goes on.
#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    rank: Option<Rank>,
    /// The current entry, where the first page showed it out of its order.
    hoisted: Option<EntryId>,
    /// How many of the pins that lead the results have been given.
    pins: usize,
}

/// A page, while it is filled.
struct PageBuilder {
    entries: Vec<Summary>,
    limit: usize,
    bytes: usize,
    has_more: bool,
}

impl PageBuilder {
    /// Says whether there was room.
    fn add(&mut self, summary: impl FnOnce() -> Summary) -> bool {
        self.has_more = self.entries.len() >= self.limit || self.bytes > PAGE_BYTES;
        if !self.has_more {
            let summary = summary();
            self.bytes += summary.text.len();
            self.entries.push(summary);
        }
        !self.has_more
    }
}

impl History {
    /// One page. `on_clipboard` is what became of the copy that the clipboard holds.
    pub fn search(
        &self,
        view: &View,
        scope: Scope,
        search: &Search,
        pattern: &Pattern,
        room: Room,
        on_clipboard: Option<&Outcome>,
    ) -> Result<Page> {
        let (period, within) = self.bounds_of(search)?;
        let site = search.site.as_deref().map(Site::parse);
        let mut cursor: Cursor = search.cursor.as_deref().map(decode_cursor).transpose()?.unwrap_or_default();
        let mark = self.store.mark();
        let snapshot = self.store.snapshot()?;
        // A commit can land between the mark and the snapshot; what it holds must not come again.
        let latest = snapshot.newest_position()?.map_or(mark, |newest| newest.at.max(mark));
        let current = current(view, &snapshot, on_clipboard)?;
        let current_id = current.as_ref().ok().map(|entry| entry.id);
        let lister = Lister {
            history: self,
            view,
            snapshot: &snapshot,
            search,
            pattern,
            room,
            current: current_id,
            last_id: snapshot.last_id()?,
        };
        let viewer = Viewer::new(view, &snapshot);
        let device = search.device.as_deref().map(|wanted| DeviceFilter::new(wanted, &self.devices));
        let face = |entry: &Entry| {
            let is_from_device = device.as_ref().is_none_or(|device| device.passes(&snapshot, entry));
            if !is_from_device || !snapshot.was_copied_in(entry, &period).unwrap_or(false) {
                return None;
            }
            match &site {
                Some(site) => site.pick(&viewer, entry, || lister.face(entry)),
                None => lister.face(entry),
            }
        };
        let hints = Hints {
            copied_by: search.until.as_ref().map(|_| *period.end()),
            key: site.as_ref().and_then(Site::key),
            skips_hidden: !view.shows_hidden(),
            unfiltered_face: Some(&|entry| viewer.face(entry)),
        };
        let query = Query {
            within,
            kind: search.kind,
            app: search.app.as_deref(),
            pinned: search.pinned,
            after: cursor.rank,
            ..unfiltered(view, pattern, &face)
        };
        let limit = search.limit.unwrap_or(Search::DEFAULT_LIMIT).min(room.entries);
        let mut page = PageBuilder { entries: Vec::new(), limit, bytes: 0, has_more: false };

        let pins = leading_pins(&lister, scope, &query)?;
        for pin in pins.iter().skip(cursor.pins) {
            let Some(face) = face(pin) else { continue };
            let match_start = pattern.find(&face.text).map_or(0, |found| found.start);
            if !page.add(|| lister.summary(pin, &face, match_start)) {
                break;
            }
            cursor.pins += 1;
        }
        if scope == Scope::History && !page.has_more {
            if is_first_page_of_all(search)
                && let Ok(entry) = &current
                && let Some(face) = face(entry)
            {
                page.add(|| lister.summary(entry, &face, 0));
                cursor.hoisted = current_id;
            }
            let given = HashSet::<EntryId>::from_iter(pins.iter().map(|pin| pin.id).chain(cursor.hoisted));
            snapshot.search_with(&query, hints, |hit| {
                if given.contains(&hit.entry.id) {
                    return Continue(());
                }
                if !page.add(|| lister.summary(&hit.entry, &hit.face, hit.start)) {
                    return Break(());
                }
                cursor.rank = Some(hit.rank);
                Continue(())
            })?;
        }
        if self.store.has_index_damage() {
            self.signals.indexing.raise();
        }
        Ok(Page {
            hint: hint(search, !page.entries.is_empty(), self.paused_until().is_some()),
            now: time::local_text(self.now()),
            entries: page.entries,
            next_cursor: page.has_more.then(|| encode_cursor(&cursor)),
            latest: latest.to_string(),
            clipboard: current.err().filter(|_| !has_query(search)),
        })
    }

    /// The first and last microsecond of what an argument names.
    pub(super) fn period(&self, argument: &str, text: Option<&str>) -> Result<Option<(Micros, Micros)>> {
        let Some(text) = text else { return Ok(None) };
        let now = time::local(self.now());
        time::period(text, &now).map(Some).map_err(|problem| Error::invalid(argument, problem))
    }

    /// The times that a search allows, and the stretch of the order in which such entries can stand.
    fn bounds_of(&self, search: &Search) -> Result<(RangeInclusive<Micros>, RangeInclusive<Position>)> {
        let after = search.after.as_deref().map(|mark| parse_mark("after", mark)).transpose()?;
        let since = self.period("since", search.since.as_deref())?.map_or(Micros::MIN, |(start, _)| start);
        let until = self.period("until", search.until.as_deref())?.map_or(Micros::MAX, |(_, end)| end);
        let first = since.max(after.map_or(Micros::MIN, |mark| mark.saturating_add(1)));
        // An entry stands by its last copy, which may be long after the one that is sought.
        Ok((since..=until, Position { at: first, id: 0 }..=Position::LAST))
    }
}

/// The pins that come before all other hits, in their own order. They pass the filters of `query`.
fn leading_pins(lister: &Lister, scope: Scope, query: &Query) -> Result<Vec<Entry>> {
    let Lister { view, snapshot, pattern, .. } = *lister;
    let mut pins = BTreeMap::new();
    let mut collect = |pattern: &Pattern, face: &dyn Fn(&Entry) -> Option<Face>| {
        let within = query.within.clone();
        let among_pins = Query { pattern, face, within, pinned: Some(true), after: None, ..*query };
        snapshot.search(&among_pins, |hit| {
            pins.insert(order_of(&hit.entry), hit.entry);
            Continue(())
        })
    };
    if has_query(lister.search) && query.pinned != Some(false) {
        let is_named = |entry: &Entry| {
            name_of(snapshot, entry).is_some_and(|name| pattern.matches(&view.searched_name(&name)))
        };
        let face_if_named = |entry: &Entry| if is_named(entry) { (query.face)(entry) } else { None };
        collect(&Pattern::ANY, &face_if_named)?;
    }
    if scope == Scope::Snippets {
        collect(pattern, query.face)?;
    }
    Ok(pins.into_values().collect())
}

fn is_first_page_of_all(search: &Search) -> bool {
    !has_query(search) && !has_filter(search) && search.after.is_none() && search.cursor.is_none()
}
