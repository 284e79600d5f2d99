//! Searching the history, and waiting for new copies.

use std::ops::ControlFlow::{Break, Continue};
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use cliplog_store::search::{Pattern, Query, Rank};
use cliplog_store::{Entry, EntryId, Lens, Micros, Position, Snapshot};
use serde::{Deserialize, Serialize};

use crate::error::regex_problem;
use crate::history::summarise;
use crate::model::{Mode, NoEntry, Page, Room, Search};
use crate::privacy::View;
use crate::recorder::Fate;
use crate::{Caller, Error, Reason, Result, time};

const QUERY_LIMIT: usize = 1000;
const DEFAULT_LIMIT: usize = 20;
const LONGEST_WAIT: f64 = 50.0;
const WAITING_LIMIT: usize = 64;
const CANCEL_CHECK: Duration = Duration::from_millis(250);
/// A page of uncut texts ends early once it holds this many bytes.
const PAGE_BYTES: usize = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    rank: Option<Rank>,
    /// The current entry, where the first page showed it out of its order.
    hoisted: Option<EntryId>,
}

pub(crate) fn encode_token(value: &impl Serialize) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(postcard::to_stdvec(value).unwrap_or_default())
}

pub(crate) fn decode_token<T: serde::de::DeserializeOwned>(argument: &str, token: &str) -> Result<T> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(token).unwrap_or_default();
    match postcard::take_from_bytes(&bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Error::invalid(argument, "it is not one that a result gave")),
    }
}

pub(crate) fn parse_mark(argument: &str, mark: &str) -> Result<Micros> {
    mark.parse().map_err(|_| Error::invalid(argument, "it is not one that a result gave"))
}

impl Search {
    pub fn pattern(&self) -> Result<Pattern> {
        let query = self.query.as_deref().unwrap_or_default();
        if query.chars().nth(QUERY_LIMIT).is_some() {
            return Err(Error::invalid(
                "query",
                format_args!("it is over the limit of {QUERY_LIMIT} characters"),
            ));
        }
        match self.mode.unwrap_or_default() {
            Mode::Substring => Ok(Pattern::substring(query)),
            Mode::Words => Ok(Pattern::words(query)),
            Mode::Regex => {
                Pattern::regex(query).map_err(|error| Error::invalid("query", regex_problem(&error)))
            }
        }
    }

    fn within(&self, after: Option<Micros>) -> Result<RangeInclusive<Position>> {
        let period = |name, text: &Option<String>| {
            let period = text.as_ref().map(|text| time::period(text, &jiff::ZonedDateTime::now()));
            period.transpose().map_err(|problem| Error::invalid(name, problem))
        };
        let since = period("since", &self.since)?.map(|(start, _)| start);
        let from = since.max(after.map(|mark| mark.saturating_add(1))).unwrap_or(Micros::MIN);
        let to = period("until", &self.until)?.map_or(Micros::MAX, |(_, end)| end);
        Ok(Position { at: from, id: 0 }..=Position { at: to, id: EntryId::MAX })
    }

    fn has_query(&self) -> bool {
        self.query.as_ref().is_some_and(|query| !query.is_empty())
    }

    fn is_plain_listing(&self) -> bool {
        let filters = [&self.app, &self.since, &self.until, &self.after];
        !self.has_query()
            && self.kind.is_none()
            && self.pinned.is_none()
            && filters.iter().all(|text| text.is_none())
    }
}

impl View<'_> {
    /// Visits the entries that match, as this view sees them.
    pub(crate) fn each_match(
        &self,
        snapshot: &Snapshot,
        pattern: &Pattern,
        mut visit: impl FnMut(Entry) -> std::ops::ControlFlow<()>,
    ) -> Result<()> {
        let face = |entry: &Entry| self.face(snapshot, entry);
        Ok(snapshot.search(&self.query(pattern, &face), |hit| visit(hit.entry))?)
    }

    fn query<'q>(
        &self,
        pattern: &'q Pattern,
        face: &'q dyn Fn(&Entry) -> Option<cliplog_store::search::Face>,
    ) -> Query<'q> {
        let (audience, edition, within) = (self.audience, self.edition(), Position::FIRST..=Position::LAST);
        Query { pattern, audience, edition, face, within, kind: None, app: None, pinned: None, after: None }
    }
}

impl Caller {
    /// `is_cancelled` is asked a few times a second during a wait.
    pub fn search(&self, search: &Search, room: Room, is_cancelled: &dyn Fn() -> bool) -> Result<Page> {
        let pattern = search.pattern()?;
        let after = search.after.as_deref().map(|mark| parse_mark("after", mark)).transpose()?;
        if search.limit == Some(0) {
            return Err(Error::invalid("limit", "it must be 1 or more"));
        }
        let wait = Duration::try_from_secs_f64(search.wait_seconds.unwrap_or(0.0).min(LONGEST_WAIT))
            .map_err(|_| Error::invalid("waitSeconds", "it must be 0 or more"))?;
        let after = after.or_else(|| {
            (!wait.is_zero()).then(|| {
                self.engine.settle();
                self.engine.store.mark()
            })
        });
        let page = || self.page(search, &pattern, after, room);
        let page = self.wait_for(wait, is_cancelled, page, |page| !page.entries.is_empty())?;
        self.note_read("search results", page.entries.iter().map(|entry| entry.id).collect());
        Ok(page)
    }

    /// Tries `attempt` after each change to the history, until it gives enough or the time is up.
    pub(crate) fn wait_for<T>(
        &self,
        wait: Duration,
        is_cancelled: &dyn Fn() -> bool,
        attempt: impl Fn() -> Result<T>,
        is_enough: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let (engine, deadline) = (&self.engine, Instant::now() + wait);
        loop {
            let seen = engine.changes.count();
            let result = attempt()?;
            let goes_on = || Instant::now() < deadline && !is_cancelled() && !engine.is_stopping();
            if is_enough(&result) || !goes_on() {
                return Ok(result);
            }
            let has_room =
                engine.waiting_calls.fetch_add(1, Ordering::Relaxed) < WAITING_LIMIT || !self.is_guest();
            let pause = || deadline.saturating_duration_since(Instant::now()).min(CANCEL_CHECK);
            while has_room && goes_on() && !engine.changes.wait(seen, Some(pause())) {}
            engine.waiting_calls.fetch_sub(1, Ordering::Relaxed);
            if !has_room {
                let message = format!("{WAITING_LIMIT} calls are waiting already, which is the limit.");
                return Err(Error::new(Reason::Busy, message, "Ask without waiting, or try again later."));
            }
        }
    }

    /// The entry that the clipboard holds, as far as this caller may know.
    pub(crate) fn current(
        &self,
        fate: Option<Fate>,
        snapshot: &Snapshot,
    ) -> Result<std::result::Result<Entry, NoEntry>> {
        Ok(match fate {
            None => Err(NoEntry::Unavailable),
            Some(Fate::Empty) => Err(NoEntry::Empty),
            Some(Fate::Withheld) => Err(NoEntry::Withheld),
            Some(Fate::Unrecorded | Fate::Failed(_)) => Err(NoEntry::Unrecorded),
            Some(Fate::Entry(id)) => match snapshot.entry(id)? {
                Some(entry) if entry.hidden && self.is_guest() => Err(NoEntry::Withheld),
                entry => entry.ok_or(NoEntry::Unrecorded),
            },
        })
    }

    fn page(&self, search: &Search, pattern: &Pattern, after: Option<Micros>, room: Room) -> Result<Page> {
        let (within, view) = (search.within(after)?, self.view());
        let given =
            search.cursor.as_deref().map(|token| decode_token::<Cursor>("cursor", token)).transpose()?;
        let fate = self.engine.settle().map(|(_, fate)| fate);
        let (mark, snapshot) = (self.engine.store.mark(), self.engine.store.snapshot()?);
        // A commit can land between the mark and the snapshot; what it holds must not come again.
        let newest = snapshot.positions(Position::FIRST..=Position::LAST)?.next_back().transpose()?;
        let latest = newest.map_or(mark, |newest| newest.at.max(mark));
        let current = self.current(fate, &snapshot)?;
        let current_id = current.as_ref().ok().map(|entry| entry.id);

        let face = |entry: &Entry| view.face(&snapshot, entry);
        let (mut entries, mut bytes, mut has_more) = (Vec::new(), 0, false);
        let hoists = given.is_none() && after.is_none() && search.is_plain_listing();
        let mut cursor = given.unwrap_or_default();
        if hoists
            && let Some((entry, face)) = current.as_ref().ok().and_then(|entry| Some((entry, face(entry)?)))
        {
            entries.push(summarise(&snapshot, entry, &face, 0, room.characters, current_id).0);
            cursor.hoisted = current_id;
        }
        let limit = search.limit.unwrap_or(DEFAULT_LIMIT).min(room.entries);
        let (kind, app, pinned) = (search.kind, search.app.as_deref(), search.pinned);
        let query = Query { within, kind, app, pinned, after: cursor.rank, ..view.query(pattern, &face) };
        snapshot.search(&query, |hit| {
            if Some(hit.entry.id) == cursor.hoisted {
                return Continue(());
            }
            has_more = entries.len() >= limit || bytes > PAGE_BYTES;
            if has_more {
                return Break(());
            }
            let offset = offset_around(&hit.face.text, hit.start, room.characters);
            let (summary, _) =
                summarise(&snapshot, &hit.entry, &hit.face, offset, room.characters, current_id);
            (bytes, cursor.rank) = (bytes + summary.text.len(), Some(hit.rank));
            entries.push(summary);
            Continue(())
        })?;
        if self.engine.store.has_index_damage() {
            self.engine.chores.raise();
        }
        Ok(Page {
            entries,
            next_cursor: has_more.then(|| encode_token(&cursor)),
            latest: latest.to_string(),
            clipboard: current.err().filter(|_| !search.has_query()),
        })
    }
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
