//! Changing an entry: its text, its pin, whether it is hidden, and what was recognised in it.

use cliplog_formats::{Content, Format};
use cliplog_protocol::model::Amendment;
use cliplog_protocol::{Error, Reason, Result};
use cliplog_store::{Actor, Batch, EARLIER_LIMIT, Entry, EntryId};

use super::erasing::{Erasure, erase_in};
use super::keeping::{Kept, hide};
use super::loading::Viewer;
use super::state::History;
use crate::policy::{Arrival, Source, Verdict, View};

/// An image that waits for text recognition.
pub(crate) struct UnreadImage {
    /// Empty where the entry is damaged.
    pub content: Content,
    entry: Entry,
    app: Option<String>,
}

impl History {
    /// A new text keeps the old value as an earlier one. Returns the new value, where it differs.
    pub fn amend(&self, view: &View, id: EntryId, amendment: Amendment) -> Result<Option<Content>> {
        let verdict = amendment.text.map(|text| self.admit_edit(view, text)).transpose()?;
        self.change(view.actor(), |batch| {
            let mut entry = Viewer::new(view, batch).entry(id)?;
            if let Some(pinned) = amendment.pinned
                && view.check_pin(&entry, pinned)?
            {
                entry = batch.pin(id, pinned)?;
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
            let entry = batch.entry(id)?.ok_or_else(|| Error::no_entry(id))?;
            if entry.hidden != hidden {
                batch.hide(id, hidden)?;
            }
            Ok(())
        })
    }

    pub fn has_unread_image(&self) -> Result<bool> {
        Ok(self.store.snapshot()?.next_unrecognised()?.is_some())
    }

    /// The newest one.
    pub fn unread_image(&self) -> Result<Option<UnreadImage>> {
        let snapshot = self.store.snapshot()?;
        let Some(entry) = snapshot.next_unrecognised()? else { return Ok(None) };
        let content = snapshot.content(&entry.parts).unwrap_or_default();
        let app = entry.app.and_then(|app| snapshot.label(app));
        Ok(Some(UnreadImage { content, entry, app }))
    }

    /// The clipboard is not told of an image that this forgets: the user may be about to paste it.
    pub fn keep_recognised(&self, image: UnreadImage, text: String) -> Result<()> {
        let source = Source::Recognised(image.content.size() as u64);
        let verdict =
            self.admit(Arrival { app: image.app, ..Arrival::new(Content::from_text(text), source) });
        let guest_view = View::guest(self.policy());
        self.change(Actor::Owner, |batch| {
            let unchanged = batch.entry(image.entry.id)?.filter(|now| now.parts == image.entry.parts);
            let Some(entry) = unchanged else { return Ok(()) };
            if let Some(kept) = Kept::of(&verdict) {
                let entry = kept.put_as_recognised(batch, &entry)?;
                kept.apply_to(batch, entry, false)?;
            } else if entry.is_pinned_by_owner() {
                // A reading can be wrong, so it never costs the owner a pin.
                let entry = batch.recognise(entry.id, "")?;
                hide(batch, entry)?;
            } else {
                erase_in(batch, &guest_view, Erasure::Forget, &[entry.id])?;
            }
            Ok(())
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
