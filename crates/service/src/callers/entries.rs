//! The history's entries and events.

use std::collections::BTreeSet;
use std::time::Duration;

use cliplog_formats::Format;
use cliplog_protocol::model::{
    Amendment, Chosen, Detail, EntryId, Exported, Filter, Forgotten, Happening, Imported, Page, Pruning,
    Room, Search, Selection, Value, Window,
};
use cliplog_protocol::{Error, Pattern, Result};
use cliplog_text::meaning::passage;

use super::caller::{Caller, Owner};
use super::notifications::Change;
use crate::embedding::{Installed, Priority};
use crate::history::{Scope, with_failed_model};
use crate::outcome::{Outcome, Ticket};
use crate::policy::{Seen, View};
use crate::retry::until_uninterrupted;

const LONGEST_WAIT_SECONDS: f64 = 50.0;

impl Caller {
    /// `is_cancelled` is asked a few times a second during a wait.
    pub fn search(&self, search: &Search, room: Room, is_cancelled: &dyn Fn() -> bool) -> Result<Page> {
        let mut pattern = search.pattern()?;
        if search.limit == Some(0) {
            return Err(Error::invalid("limit", "it must be 1 or more"));
        }
        let seconds = search.wait_seconds.unwrap_or(0.0).min(LONGEST_WAIT_SECONDS);
        let timeout = Duration::try_from_secs_f64(seconds);
        let timeout = timeout.map_err(|_| Error::invalid("waitSeconds", "it must be 0 or more"))?;
        let has_model_failed = !self.add_vector(&mut pattern, search);
        let mut search = search.clone();
        if search.after.is_none() && !timeout.is_zero() {
            self.parts.catch_up();
            search.after = Some(self.mark());
        }
        let attempt = || {
            let on_clipboard = self.parts.catch_up();
            self.read_with_view(|view| {
                self.history().search(view, Scope::History, &search, &pattern, room, on_clipboard.as_ref())
            })
        };
        let has_entries = |page: &Page| !page.entries.is_empty();
        let mut page = self.history().wait_for(self.actor(), timeout, is_cancelled, attempt, has_entries)?;
        if has_model_failed {
            page.hint = with_failed_model(page.hint);
        }
        self.note_read("search results", page.entries.iter().map(|entry| entry.id));
        Ok(page)
    }

    /// Gives a query by meaning its vector. Says whether all is well, as it is with no model too.
    fn add_vector(&self, pattern: &mut Pattern, search: &Search) -> bool {
        let model = &self.parts.model;
        let Some(query) = search.query.as_deref().filter(|_| pattern.is_by_meaning()) else { return true };
        let edition = match model.installed() {
            Installed::None => return true,
            Installed::Unusable(_) => return false,
            Installed::Usable(edition) => edition,
        };
        // A key that cancels this search must not cut short the loading, which the next one needs.
        let is_closing = || self.history().is_closing();
        let vector = model.embed(edition, passage(query), Priority::Query, &is_closing);
        let Some(vector) = vector else { return false };
        pattern.set_vector(edition, &vector);
        true
    }

    pub fn entry(&self, id: EntryId, window: Window) -> Result<Detail> {
        self.entry_in(id, None, window)
    }

    /// With a format, its `text` is the value in that format.
    pub fn entry_in(&self, id: EntryId, format: Option<Format>, window: Window) -> Result<Detail> {
        let on_clipboard = self.parts.catch_up();
        let detail = self
            .read_with_view(|view| self.history().entry(view, id, format, window, on_clipboard.as_ref()))?;
        self.note_read("an entry", [id]);
        Ok(detail)
    }

    pub fn entry_value(&self, id: EntryId, format: Format) -> Result<Value> {
        self.read_with_view(|view| self.history().entry_value(view, id, format))
    }

    /// A value from the log, whatever the clipboard holds. HTML can also be had as Markdown.
    pub fn representation(&self, id: &str, as_markdown: bool) -> Result<Value> {
        self.with_view(|view| {
            let (entry, seen, format) = self.find_representation(view, id)?;
            let format = if as_markdown && format == Format::Html { Format::Markdown } else { format };
            self.note_read("an entry", [entry]);
            view.value(&seen, format)
        })
    }

    pub(super) fn find_representation(&self, view: &View, id: &str) -> Result<(EntryId, Seen, Format)> {
        self.parts.catch_up();
        self.history().find_representation(view, id)
    }

    /// A new text keeps the old value as an earlier one, and replaces it on the clipboard too.
    pub fn amend(&self, id: EntryId, amendment: Amendment) -> Result<()> {
        let on_clipboard = self.clipboard().catch_up();
        let edited = self.with_view(|view| self.history().amend(view, id, amendment))?;
        if let Some(content) = edited
            && let Some((serial, outcome)) = on_clipboard
            && outcome.entry() == Some(id)
        {
            let ticket = Ticket::of(Outcome::Entry(id));
            let served = self.clipboard().serve(content, Vec::new(), ticket, self.actor(), serial);
            if served.is_ok() {
                self.tell_owner(Change::EditedClipboard);
            }
        }
        Ok(())
    }

    pub fn delete(&self, id: EntryId) -> Result<()> {
        let is_current = self.parts.catch_up().is_some_and(|outcome| outcome.entry() == Some(id));
        self.with_view(|view| self.history().delete(view, id))?;
        self.parts.pass_on_erasures();
        if is_current {
            self.tell_owner(Change::Cleared);
        }
        Ok(())
    }

    /// A mark of now, from which [`Self::events`] can go on.
    pub fn mark(&self) -> String {
        self.history().mark()
    }

    /// The next events after a mark or an event's id, and the mark to go on from.
    pub fn events(
        &self,
        after: &str,
        wait: Duration,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(Vec<Happening>, String)> {
        let attempt = || self.read_with_view(|view| self.history().events(view, after));
        self.history().wait_for(self.actor(), wait, is_cancelled, attempt, |(events, _)| !events.is_empty())
    }
}

impl Owner {
    pub fn hide(&self, id: EntryId, hidden: bool) -> Result<()> {
        self.history().hide(id, hidden)
    }

    /// Lets guests read an entry with its credentials, or no longer. Says whether they see it at all.
    pub fn allow(&self, id: EntryId, allowed: bool) -> Result<bool> {
        self.history().allow(id, allowed)
    }

    /// The text as a guest would get it, or `None` where nothing in it is masked.
    pub fn mask(&self, text: &str) -> Option<String> {
        let masked = self.view().as_guest().text(text);
        (masked != text).then(|| masked.into_owned())
    }

    pub fn select(&self, selection: Selection) -> Result<Vec<EntryId>> {
        Ok(self.choose(&selection.into())?.ids)
    }

    /// What forgetting by this filter would erase.
    pub fn choose(&self, filter: &Filter) -> Result<Chosen> {
        self.parts.catch_up();
        self.read_with_view(|view| self.history().choose(view, filter))
    }

    /// What the limits would erase. With `erase` they all come in force, and it is erased.
    pub fn prune(&self, erase: bool) -> Result<Pruning> {
        self.parts.catch_up();
        let pruning = until_uninterrupted(|| self.history().prune(erase));
        self.parts.pass_on_erasures();
        pruning
    }

    /// Passes over ids that are not in use, unless all of them are such.
    pub fn forget(&self, ids: BTreeSet<EntryId>) -> Result<Forgotten> {
        self.parts.catch_up();
        let forgotten = self.history().forget(&self.view(), ids);
        self.parts.pass_on_erasures();
        forgotten
    }

    /// The last `count` events, or the last reads by guests, oldest first.
    pub fn log(&self, reads: bool, count: usize) -> Result<Vec<Happening>> {
        self.parts.catch_up();
        self.history().log(&self.view(), reads, count)
    }

    /// The next run of lines: entries oldest first, and at the end variables and rules.
    pub fn export(&self, cursor: Option<&str>, with_secrets: bool) -> Result<(Exported, Vec<u8>)> {
        self.parts.catch_up();
        self.history().export(cursor, with_secrets)
    }

    /// Imports whole lines, the first of which has the number `first`. Bad ones are reported and passed over.
    pub fn import(&self, lines: &[u8], first: usize) -> Result<Imported> {
        self.history().import(lines, first, true)
    }

    /// As [`Self::import`], with more lines to come.
    pub fn import_part(&self, lines: &[u8], first: usize) -> Result<Imported> {
        self.history().import(lines, first, false)
    }
}
