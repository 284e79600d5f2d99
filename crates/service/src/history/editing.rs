//! Changing an entry: its text, its pin, and how much of it guests see.

use cliplog_formats::{Content, Format};
use cliplog_protocol::model::Amendment;
use cliplog_protocol::{Error, Reason, Result};
use cliplog_store::{Actor, Batch, EARLIER_LIMIT, Entry, EntryId};

use super::keeping::{Kept, hide};
use super::loading::{Viewer, existing_entry};
use super::snippets::{arrange_last, clear_arrangement};
use super::state::History;
use crate::policy::{Arrival, Source, Verdict, View};

impl History {
    /// A new text keeps the old value as an earlier one. Returns the new value, where it differs.
    pub fn amend(&self, view: &View, id: EntryId, amendment: Amendment) -> Result<Option<Content>> {
        let verdict = amendment.text.map(|text| self.admit_edit(view, text)).transpose()?;
        self.change(view.actor(), |batch| {
            let mut entry = Viewer::new(view, batch).entry(id)?;
            if let Some(pinned) = amendment.pinned
                && view.check_pin(&entry, pinned)?
            {
                let is_new_pin = !entry.pinned;
                entry = batch.pin(id, pinned)?;
                if !pinned {
                    entry = clear_arrangement(batch, entry)?;
                } else if is_new_pin {
                    entry = arrange_last(batch, &entry)?;
                }
            }
            let Some(verdict) = &verdict else { return Ok(None) };
            let is_changed = edit(batch, view, entry, verdict)?;
            Ok(is_changed.then(|| verdict.content().clone()))
        })
    }

    fn admit_edit(&self, view: &View, text: String) -> Result<Verdict> {
        view.check_size("text", Format::Text, text.len())?;
        let verdict = self.admit(Arrival::new(Content::from_text(text), Source::Edited(view.actor())));
        if verdict.holds_api_key {
            return Err(Error::invalid("text", "it holds the API key, which is never stored"));
        }
        Ok(verdict)
    }

    pub fn hide(&self, id: EntryId, hidden: bool) -> Result<()> {
        self.change(Actor::Owner, |batch| {
            let entry = existing_entry(batch, id)?;
            if entry.hidden != hidden {
                batch.hide(id, hidden)?;
            }
            Ok(())
        })
    }

    /// Says whether guests can see the entry at all.
    pub fn allow(&self, id: EntryId, allowed: bool) -> Result<bool> {
        self.change(Actor::Owner, |batch| {
            let entry = existing_entry(batch, id)?;
            if entry.allowed != allowed {
                batch.allow(id, allowed)?;
            }
            Ok(!entry.hidden)
        })
    }
}

/// Says whether the value has changed.
fn edit(batch: &mut Batch, view: &View, mut entry: Entry, verdict: &Verdict) -> Result<bool> {
    // The owner may edit an entry that is damaged.
    if view.is_guest() {
        let seen = Viewer::new(view, batch).present_text(&entry)?;
        view.check_edit(&entry, &seen, verdict.is_hidden())?;
    }
    if entry.earlier.len() >= EARLIER_LIMIT {
        let message = format!("This entry has {EARLIER_LIMIT} earlier values, which is the limit.");
        return Err(Error::new(Reason::NotAllowed, message, "Copy the text as a new entry."));
    }
    let kept = Kept::of(verdict).ok_or_else(|| {
        Error::new(
            Reason::ContentWithheld,
            "This text is one that is never stored.",
            "The entry is as it was.",
        )
    })?;
    let repeats_hidden = kept.repeats_hidden(batch)?;
    let parts = kept.put(batch)?;
    let is_changed = entry.parts != *parts;
    if is_changed {
        entry = batch.edit(entry.id, parts, None)?;
    }
    if is_changed && repeats_hidden {
        entry = hide(batch, entry)?;
    }
    kept.apply_to(batch, entry, false)?;
    Ok(is_changed)
}
