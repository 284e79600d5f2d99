//! Asking `admit`, with the facts that it needs from the store.

use std::cell::OnceCell;

use cliplog_formats::{Content, Format};
use cliplog_protocol::Result;
use cliplog_protocol::time::Micros;
use cliplog_store::{EntryId, Snapshot, Store};

use super::definitions::{load_secret, load_variable};
use super::loading::recognised_text;
use super::state::History;
use crate::policy::{Arrival, EntryState, Facts, LiveFacts, Verdict, admit};
use crate::rules::StoredVariable;

/// Most copies need no fact, so the snapshot is taken at the first question.
pub(super) struct StoredFacts<'s> {
    store: &'s Store,
    snapshot: OnceCell<Option<Snapshot<'s>>>,
    /// Leaves secrets as their placeholders.
    is_dry_run: bool,
}

impl<'s> StoredFacts<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { store, snapshot: OnceCell::new(), is_dry_run: false }
    }

    fn snapshot(&self) -> Option<&Snapshot<'s>> {
        self.snapshot.get_or_init(|| self.store.snapshot().ok()).as_ref()
    }
}

impl Facts for StoredFacts<'_> {
    fn now(&self) -> Micros {
        self.store.now()
    }

    fn variable(&self, name: &str) -> Option<StoredVariable> {
        load_variable(self.snapshot()?, name).ok()?
    }

    fn secret(&self, name: &str) -> Option<String> {
        let value = load_secret(self.snapshot()?, name)?;
        Some(if self.is_dry_run { format!("{{{{secret.{name}}}}}") } else { value })
    }

    fn is_hidden(&self, id: EntryId) -> bool {
        self.snapshot().is_none_or(|snapshot| snapshot.is_hidden(id).unwrap_or(true))
    }

    fn repeats_hidden(&self, content: &Content) -> bool {
        self.snapshot().is_none_or(|snapshot| snapshot.hides(content).unwrap_or(true))
    }

    fn repeats_hidden_present_value(&self, content: &Content) -> bool {
        self.snapshot().is_none_or(|snapshot| snapshot.hides_as_present_value(content).unwrap_or(true))
    }
}

impl History {
    pub fn admit(&self, arrival: Arrival) -> Verdict {
        admit(&self.policy(), arrival, &StoredFacts::new(&self.store))
    }

    /// As [`Self::admit`], with no secret filled in. Its verdict is to be shown, and not carried out.
    pub fn dry_run(&self, arrival: Arrival) -> Verdict {
        let facts = StoredFacts { is_dry_run: true, ..StoredFacts::new(&self.store) };
        admit(&self.policy(), arrival, &facts)
    }

    /// What is known here of a live copy, which was recorded as `entry`.
    pub fn live_facts(&self, content: &Content, entry: Option<EntryId>) -> Result<LiveFacts> {
        let snapshot = self.store.snapshot()?;
        let stored = entry.map(|id| snapshot.entry(id)).transpose()?;
        let is_allowed = match &stored {
            Some(Some(entry)) if entry.allowed => content.is_within(&snapshot.content(&entry.parts)?),
            _ => false,
        };
        let entry = match stored {
            None => EntryState::Unrecorded,
            Some(None) => EntryState::Erased,
            Some(Some(entry)) if entry.hidden => EntryState::Hidden,
            Some(Some(_)) => EntryState::Open,
        };
        let repeats_hidden = entry == EntryState::Unrecorded && snapshot.hides(content)?;
        let mut recognised = Vec::new();
        if let Some(image) = content.get(Format::Image) {
            let holders = snapshot.holders_of(&image.bytes)?;
            recognised.extend(holders.iter().map(|holder| recognised_text(&snapshot, holder)));
        }
        Ok(LiveFacts { entry, is_allowed, repeats_hidden, recognised })
    }
}
