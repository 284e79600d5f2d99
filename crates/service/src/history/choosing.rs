//! Choosing the entries that a filter would have forgotten.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use cliplog_protocol::model::{Chosen, Filter, Search};
use cliplog_protocol::time::Span;
use cliplog_protocol::{Error, Result};
use cliplog_store::{EarlierValue, Entry, EntryId, Micros, Position, Snapshot};
use cliplog_text::fold::fold;

use super::loading::Viewer;
use super::matching::each_match;
use super::state::History;
use crate::policy::View;

/// An entry's time can be this far ahead of the clock.
const CLOCK_SLACK: Micros = 1_000_000;

impl History {
    pub fn choose(&self, view: &View, filter: &Filter) -> Result<Chosen> {
        // An unset variable in a script must not stand for everything.
        let app = filter.app.as_deref().map(fold);
        if app.as_ref().is_some_and(|app| app.trim().is_empty()) {
            return Err(Error::invalid("app", "it is empty"));
        }
        let until = self.period("until", filter.until.as_deref())?.map_or(Micros::MAX, |(_, end)| end);
        let moment = self.store.moment();
        let now = moment.now;
        // A span back from a clock that has jumped ahead would take everything.
        let least_age =
            filter.until.as_deref().and_then(|until| until.trim_end_matches(" ago").parse::<Span>().ok());
        let is_old_enough = |entry: &Entry| {
            least_age.as_ref().is_none_or(|age| entry.time_of_age(age.micros(), &moment) <= now)
        };
        // Entries dated ahead of a clock that was set back are not the last ones.
        let period = match &filter.last {
            Some(span) => now.saturating_sub(span.micros())..=until.min(now.saturating_add(CLOCK_SLACK)),
            None => Micros::MIN..=until,
        };
        let snapshot = self.store.snapshot()?;
        let is_from_app = |entry: &Entry| {
            let name = || entry.app.and_then(|app| snapshot.label(app));
            app.as_ref().is_none_or(|app| name().is_some_and(|name| fold(&name).contains(app)))
        };
        let mut chosen = Chosen::default();
        for id in self.candidates(view, &snapshot, filter, *period.start())? {
            let Some(entry) = snapshot.entry(id)? else { continue };
            let is_in_time = period.contains(&entry.copied_at) && is_old_enough(&entry);
            let is_of_kind = filter.kind.is_none_or(|kind| entry.kind == kind);
            if !is_of_kind || !is_in_time || !is_from_app(&entry) {
                continue;
            }
            if entry.pinned && !filter.takes_pins {
                chosen.spared.push(id);
                continue;
            }
            chosen.ids.push(id);
            if entry.pinned {
                chosen.pinned.push(id);
            }
        }
        Ok(chosen)
    }

    fn candidates(
        &self,
        view: &View,
        snapshot: &Snapshot,
        filter: &Filter,
        since: Micros,
    ) -> Result<BTreeSet<EntryId>> {
        let mut ids = BTreeSet::from_iter(filter.ids.iter().copied());
        if let Some(text) = &filter.matching {
            let holders = self.matching(view, snapshot, text)?;
            return Ok(if ids.is_empty() { holders } else { &ids & &holders });
        }
        if ids.is_empty() {
            for position in snapshot.positions(Position { at: since, id: 0 }..=Position::LAST)? {
                ids.insert(position?.id);
            }
        }
        Ok(ids)
    }

    fn matching(&self, view: &View, snapshot: &Snapshot, text: &str) -> Result<BTreeSet<EntryId>> {
        if text.is_empty() {
            return Err(Error::invalid("match", "it is empty"));
        }
        let pattern = Search { query: Some(text.to_owned()), ..Search::default() }.pattern()?;
        let mut ids = BTreeSet::new();
        each_match(view, snapshot, &pattern, |entry| {
            ids.insert(entry.id);
            Continue(())
        })?;
        // Entries that were set aside are not in the index.
        let viewer = Viewer::new(view, snapshot);
        for id in self.strikes.all_set_aside() {
            let face = snapshot.entry(id)?.and_then(|entry| viewer.face(&entry));
            if face.is_some_and(|face| pattern.find(&face.text).is_some()) {
                ids.insert(id);
            }
        }
        // The index holds no earlier values, and what was edited out must be erased too.
        let matches = |value: &EarlierValue| {
            let content = snapshot.textual_content(&value.parts);
            content.is_ok_and(|content| pattern.find(&content.text()).is_some())
        };
        for position in snapshot.positions(Position::FIRST..=Position::LAST)? {
            let Some(entry) = snapshot.entry(position?.id)? else { continue };
            if entry.earlier.iter().any(matches) {
                ids.insert(entry.id);
            }
        }
        Ok(ids)
    }
}
