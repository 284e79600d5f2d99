//! Erasing entries, on request and by retention.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{Break, Continue};

use cliplog_store::search::Pattern;
use cliplog_store::{Batch, EarlierValue, EntryId, Position, Snapshot, now};

use crate::engine::Engine;
use crate::journal::Note;
use crate::model::{Forgotten, Search, Selection};
use crate::{Caller, Error, Owner, Result};

const BATCH_SIZE: usize = 20_000;
/// Bounds on looking for other entries that hold a forgotten text.
const TRACED_ENTRIES: usize = 20;
const TRACED_HOLDERS: usize = 50;

impl Engine {
    /// `choose` runs in the erasing transaction, so what it has checked still holds.
    fn erase(&self, choose: impl FnOnce(&Batch) -> Result<Vec<EntryId>>) -> Result<usize> {
        let ids = self.change(|batch| {
            let (ids, mut shown) = (choose(batch)?, Vec::new());
            for &id in &ids {
                shown.extend(batch.entry(id)?.filter(|entry| !entry.hidden).map(|entry| entry.id));
                batch.forget(id)?;
            }
            if !ids.is_empty() {
                Note::forgotten(ids.len(), shown).log(batch)?;
            }
            Ok(ids)
        })?;
        if let Some((serial, _)) = self.current_entry().filter(|(_, id)| ids.contains(id))
            && let Err(error) = self.clear(Some(serial))
        {
            tracing::debug!("the clipboard was not cleared: {error}");
        }
        Ok(ids.len())
    }

    pub fn enforce_retention(&self) {
        let policy = self.settings().config.retention();
        let step = || -> Result<bool> {
            let is_due = !self.store.snapshot()?.overdue(&policy, now())?.is_empty();
            Ok(is_due && self.erase(|batch| Ok(batch.overdue(&policy, now())?))? > 0)
        };
        while step()
            .inspect_err(|error| tracing::warn!("old entries cannot be removed: {error}"))
            .unwrap_or(false)
        {}
    }
}

impl Caller {
    pub fn delete(&self, id: EntryId) -> Result<()> {
        self.engine.settle();
        let view = self.view();
        let checked = |batch: &Batch| match view.entry(batch, id)?.pinned && view.is_guest() {
            true => Err(Error::not_allowed("This entry is pinned, so it cannot be deleted.")),
            false => Ok(vec![id]),
        };
        let is_current = self.engine.current_entry().is_some_and(|(_, current)| current == id);
        self.engine.erase(checked)?;
        if is_current {
            self.tell_owner("cleared the clipboard");
        }
        Ok(())
    }
}

impl Owner {
    pub fn select(&self, selection: Selection) -> Result<Vec<EntryId>> {
        self.engine.settle();
        let snapshot = self.engine.store.snapshot()?;
        let from = match selection {
            Selection::All => Position::FIRST,
            Selection::Last(span) => Position { at: now().saturating_sub(span.micros()), id: 0 },
            Selection::Matching(query) if query.is_empty() => {
                return Err(Error::invalid("match", "it is empty"));
            }
            Selection::Matching(query) => {
                return self
                    .matching(&snapshot, &Search { query: Some(query), ..Search::default() }.pattern()?);
            }
        };
        snapshot.positions(from..=Position::LAST)?.map(|position| Ok(position?.id)).collect()
    }

    fn matching(&self, snapshot: &Snapshot, pattern: &Pattern) -> Result<Vec<EntryId>> {
        let mut ids = BTreeSet::new();
        self.view().each_match(snapshot, pattern, |entry| {
            ids.insert(entry.id);
            Continue(())
        })?;
        // The index holds no earlier values, and what was edited out must be erased too.
        let matches = |value: &EarlierValue| {
            snapshot
                .textual_content(&value.parts)
                .is_ok_and(|content| pattern.find(&content.text()).is_some())
        };
        for position in snapshot.positions(Position::FIRST..=Position::LAST)? {
            let entry = snapshot.entry(position?.id)?;
            ids.extend(entry.filter(|entry| entry.earlier.iter().any(matches)).map(|entry| entry.id));
        }
        Ok(ids.into_iter().collect())
    }

    /// Passes over ids that are not in use, unless all of them are such.
    pub fn forget(&self, ids: BTreeSet<EntryId>) -> Result<Forgotten> {
        self.engine.settle();
        let (ids, mut forgotten) = (Vec::from_iter(ids), 0);
        let texts = Vec::from_iter(ids.iter().take(TRACED_ENTRIES).filter_map(|&id| self.text_of(id)));
        for chunk in ids.chunks(BATCH_SIZE) {
            let in_use = |batch: &Batch, id| batch.entry(id).is_ok_and(|entry| entry.is_some());
            forgotten += self
                .engine
                .erase(|batch| Ok(chunk.iter().copied().filter(|&id| in_use(batch, id)).collect()))?;
        }
        if let (0, Some(&id)) = (forgotten, ids.first()) {
            return Err(Error::no_entry(id));
        }
        if self.engine.store.snapshot()?.entry_count()? == 0 {
            self.engine.store.sweep()?;
        }
        let mut still_in = BTreeSet::new();
        texts.iter().try_for_each(|text| self.trace(text, &mut still_in))?;
        Ok(Forgotten { forgotten, still_in: still_in.into_iter().collect() })
    }

    fn text_of(&self, id: EntryId) -> Option<String> {
        let snapshot = self.engine.store.snapshot().ok()?;
        Some(self.view().face(&snapshot, &snapshot.entry(id).ok()??)?.text)
            .filter(|text| !text.trim().is_empty())
    }

    fn trace(&self, text: &str, holders: &mut BTreeSet<EntryId>) -> Result<()> {
        let (view, snapshot) = (self.view(), self.engine.store.snapshot()?);
        holders.extend(snapshot.holders_of(text.as_bytes())?.iter().map(|entry| entry.id));
        let (text, mut checked) = (text.trim(), 0);
        view.each_match(&snapshot, &Pattern::substring(&text[..text.floor_char_boundary(1000)]), |entry| {
            holders.extend(
                view.face(&snapshot, &entry).filter(|face| face.text.contains(text)).map(|_| entry.id),
            );
            checked += 1;
            if checked < TRACED_HOLDERS { Continue(()) } else { Break(()) }
        })
    }
}
