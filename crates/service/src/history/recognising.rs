//! Which images text recognition has yet to read, and what comes of it. The worker says when.

use cliplog_formats::Content;
use cliplog_protocol::Result;
use cliplog_protocol::model::{Effect, RuleKind};
use cliplog_store::{Actor, Derivation, Derived, Entry, EntryId, Shelf};

use super::erasing::{Erasure, erase_in};
use super::keeping::{Kept, hide};
use super::loading::unchanged_entry;
use super::state::History;
use crate::policy::{Arrival, Source, View};
use crate::rules::{label, reads_text};

/// An image that waits for text recognition.
pub(crate) struct UnreadImage {
    /// Empty where the entry is damaged.
    pub content: Content,
    entry: Entry,
    app: Option<String>,
}

impl History {
    /// The newest image that has not been tried.
    pub fn next_waiting_image(&self) -> Result<Option<EntryId>> {
        Ok(self.store.snapshot()?.next_unrecognised()?.map(|entry| entry.id))
    }

    pub fn waiting_image_count(&self) -> Result<u64> {
        Ok(self.store.snapshot()?.unrecognised_count()?)
    }

    /// Those on which recognition has failed, newest first.
    pub fn failed_images(&self) -> Result<Vec<EntryId>> {
        Ok(self.store.snapshot()?.failed_recognitions()?)
    }

    pub fn unread_image(&self, id: EntryId) -> Result<Option<UnreadImage>> {
        let snapshot = self.store.snapshot()?;
        let Some(entry) = snapshot.entry(id)? else { return Ok(None) };
        let content = snapshot.content(&entry.parts).unwrap_or_default();
        let app = entry.app.and_then(|app| snapshot.label(app));
        Ok(Some(UnreadImage { content, entry, app }))
    }

    /// Only the first failure is logged.
    pub fn note_failed_recognition(&self, id: EntryId) -> Result<()> {
        let is_waiting = |entry: Entry| entry.derived(Derivation::RecognisedText) == Derived::Waiting;
        if !self.store.snapshot()?.entry(id)?.is_some_and(is_waiting) {
            return Ok(());
        }
        self.change(Actor::Owner, |batch| {
            if batch.entry(id)?.is_some_and(is_waiting) {
                batch.derive(id, Derivation::RecognisedText, None)?;
            }
            Ok(())
        })
    }

    fn predates_an_erasing_trigger(&self, entry: &Entry) -> Result<bool> {
        let snapshot = self.store.snapshot()?;
        for (listed, trigger) in self.policy().rules.triggers() {
            let erases = matches!(trigger.effect, Effect::Forget | Effect::Expire);
            if !erases || !reads_text(trigger) {
                continue;
            }
            let defined_at =
                snapshot.defined_at(Shelf::OwnerRules, &label(RuleKind::Trigger, &listed.named.name))?;
            if defined_at > Some(entry.position().at) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The clipboard is not told of an image that this forgets: the user may be about to paste it.
    pub fn keep_recognised(&self, image: &UnreadImage, text: String) -> Result<()> {
        let source = Source::Recognised(image.content.size() as u64);
        // Triggers erase later copies only, and an image may have waited for months.
        let predates_rules = self.predates_an_erasing_trigger(&image.entry)?;
        // This device's triggers must not erase another's image there.
        let is_spared = predates_rules || image.entry.device.is_some();
        let verdict = self.admit(Arrival {
            app: image.app.clone(),
            entry: is_spared.then_some(image.entry.id),
            ..Arrival::new(Content::from_text(text), source)
        });
        let guest_view = View::guest(self.policy());
        self.change(Actor::Owner, |batch| {
            let Some(entry) = unchanged_entry(batch, &image.entry)? else { return Ok(()) };
            if let Some(kept) = Kept::of(&verdict) {
                let entry = kept.put_as_recognised(batch, &entry)?;
                kept.apply_to(batch, entry, false)?;
            } else if entry.is_pinned_by_owner() || is_spared {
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
