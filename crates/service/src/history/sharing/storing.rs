//! Storing what has come from another device. Each value passes `admit`, as a copy does.

use cliplog_formats::Content;
use cliplog_protocol::Result;
use cliplog_store::{Actor, Batch, EARLIER_LIMIT, Entry, EntryId, Micros, Writing};
use cliplog_sync::merge::{Copies, Details, EntryBody, Pin, Update, Value};

use super::reading::{Reading, SyncContext};
use super::values::{content_of, formats_of, label_of};
use crate::history::admitting::StoredFacts;
use crate::history::keeping::{Kept, hide};
use crate::history::loading::Viewer;
use crate::history::snippets::{clear_arrangement, name_of};
use crate::policy::{Arrival, Source, Verdict, admit};

/// What a merge means for the clipboard.
#[derive(Default)]
pub(crate) struct MergeEffects {
    /// The latest copy that was made just now on another device, with its time.
    pub fresh: Option<(EntryId, Micros)>,
    /// Those with a new value, or with new formats of their application.
    pub revised: Vec<EntryId>,
    pub(super) erased: Vec<EntryId>,
}

/// A transaction in which another device's records are stored.
pub(super) struct Merging<'m, 't> {
    pub context: SyncContext<'m>,
    pub batch: &'m mut Batch<'t>,
    pub effects: MergeEffects,
}

pub(super) fn actor_of(is_a_guests: bool) -> Actor {
    if is_a_guests { Actor::Guest } else { Actor::Owner }
}

impl<'t> Merging<'_, 't> {
    pub fn reading(&self) -> Reading<'_, 't, Writing<'t>> {
        Reading { context: &self.context, reader: self.batch }
    }

    pub fn judge(&self, content: Content, actor: Actor, app: Option<&str>, mut details: Details) -> Verdict {
        let arrival = Arrival {
            app: app.map(|app| label_of(app).to_owned()),
            address: details.address.take(),
            app_formats: formats_of(details, &self.context.policy.config),
            ..Arrival::new(content, Source::Synced(actor))
        };
        admit(&self.context.policy, arrival, &StoredFacts::new(&self.context.history.store))
    }

    /// `None` where it is not to be stored.
    fn judge_value(
        &self,
        value: Value,
        actor: Actor,
        app: Option<&str>,
        details: Details,
    ) -> Option<Verdict> {
        let content = content_of(value, &self.context.policy.config)?;
        Some(self.judge(content, actor, app, details)).filter(|verdict| verdict.is_kept())
    }

    pub fn add_entry(&mut self, body: EntryBody, count: u64) -> Result<Option<EntryId>> {
        let actor = actor_of(body.is_a_guests);
        let count = count.max(1);
        let is_spared = body.pin.as_ref().is_some_and(|pin| !pin.is_a_guests);
        let has_expired = !is_spared && body.expires_at.is_some_and(|at| at <= self.context.history.now());
        let writer = actor_of(body.is_written_by_guest);
        let verdict = self.judge_value(body.value, writer, body.app.as_deref(), body.details);
        let Some(kept) = verdict.as_ref().and_then(Kept::of) else { return Ok(None) };
        if has_expired {
            return Ok(None);
        }
        self.batch.act_as(actor);
        let copies = Copies {
            device: body.device,
            app: body.app,
            last_at: body.copied_at,
            first_at: body.first_copied_at,
            count,
            fresh_at: body.fresh_at,
            is_a_guests: body.is_a_guests,
        };
        let repeats_hidden = kept.repeats_hidden(self.batch)?;
        let parts = kept.put(self.batch)?;
        let entry = self.batch.add_synced(parts, self.to_store(&copies))?;
        self.note_if_fresh(entry.id, &copies);
        let entry = self.put_with(kept, entry, repeats_hidden)?;
        let rest = Update {
            earlier: body.earlier,
            pin: body.pin.map(Some),
            expires_at: body.expires_at,
            ..Update::default()
        };
        self.update_rest(&entry, rest)?;
        Ok(Some(entry.id))
    }

    /// Stores what goes with a value.
    fn put_with(&mut self, kept: Kept, mut entry: Entry, repeats_hidden: bool) -> Result<Entry> {
        entry = kept.put_address(self.batch, entry)?;
        entry = kept.put_app_formats(self.batch, entry)?;
        if repeats_hidden {
            entry = hide(self.batch, entry)?;
        }
        Ok(kept.apply_to(self.batch, entry, false)?)
    }

    /// Says whether the value was taken.
    pub fn replace_value(
        &mut self,
        entry: &Entry,
        (value, at): (Value, Micros),
        writer: Actor,
        details: Details,
    ) -> Result<bool> {
        let verdict = self.judge_value(value, writer, None, details);
        let Some(kept) = verdict.as_ref().and_then(Kept::of) else { return Ok(false) };
        if entry.earlier.len() >= EARLIER_LIMIT {
            return Ok(false);
        }
        let repeats_hidden = kept.repeats_hidden(self.batch)?;
        let parts = kept.put(self.batch)?;
        self.batch.act_as(writer);
        let entry = self.batch.edit(entry.id, parts, Some(at))?;
        self.effects.revised.push(entry.id);
        self.put_with(kept, entry, repeats_hidden)?;
        Ok(true)
    }

    pub fn replace_details(&mut self, entry: &Entry, details: Details) -> Result<()> {
        let Ok(content) = self.batch.content(&entry.parts) else { return Ok(()) };
        let verdict = self.judge(content, Actor::Owner, None, details);
        let Some(kept) = Kept::of(&verdict) else { return Ok(()) };
        let changed = kept.put_address(self.batch, entry.clone())?;
        let changed = kept.put_app_formats(self.batch, changed)?;
        if changed.app_formats != entry.app_formats {
            self.effects.revised.push(entry.id);
        }
        Ok(())
    }

    /// All but the present value and its details.
    pub fn update_rest(&mut self, entry: &Entry, update: Update) -> Result<()> {
        let room = EARLIER_LIMIT.saturating_sub(entry.earlier.len() + 1);
        for (value, replaced_at) in update.earlier.into_iter().take(room) {
            let verdict = self.judge_value(value, Actor::Owner, None, Details::default());
            let Some(kept) = verdict.as_ref().and_then(Kept::of) else { continue };
            let parts = kept.put(self.batch)?;
            let entry = self.batch.add_earlier_value(entry.id, parts, replaced_at)?;
            kept.apply_to(self.batch, entry, false)?;
        }
        if let Some(copies) = update.copies {
            self.put_copies(entry.id, &copies)?;
        }
        if let Some(pin) = update.pin {
            self.put_pin(entry, pin)?;
        }
        if let Some(at) = update.expires_at.filter(|&at| entry.expires_at != Some(at)) {
            self.batch.expire(entry.id, at)?;
        }
        Ok(())
    }

    fn put_copies(&mut self, id: EntryId, copies: &Copies) -> Result<()> {
        self.batch.act_as(actor_of(copies.is_a_guests));
        self.batch.merge_copies(id, self.to_store(copies))?;
        self.note_if_fresh(id, copies);
        Ok(())
    }

    fn to_store<'c>(&self, copies: &'c Copies) -> cliplog_store::Copies<'c> {
        cliplog_store::Copies {
            device: Some(label_of(&copies.device)).filter(|name| *name != self.context.own_name),
            app: copies.app.as_deref().map(label_of),
            last_at: copies.last_at,
            first_at: copies.first_at,
            count: copies.count,
            fresh_at: copies.fresh_at,
        }
    }

    fn note_if_fresh(&mut self, id: EntryId, copies: &Copies) {
        if let Some(at) = copies.fresh_at {
            self.context.history.devices.note_copy_from_elsewhere(id, at);
            self.effects.fresh = Some((id, at));
        }
    }

    /// Two devices may have given one name to two pins. Both keep it, as neither is the wrong one.
    fn put_pin(&mut self, entry: &Entry, pin: Option<Pin>) -> Result<()> {
        // An unpin must not make a guest's entry the owner's.
        let actor = pin.as_ref().map_or(entry.holder(), |pin| actor_of(pin.is_a_guests));
        self.batch.act_as(actor);
        let Some(mut pin) = pin else {
            if entry.pinned {
                let unpinned = self.batch.pin(entry.id, false)?;
                clear_arrangement(self.batch, unpinned)?;
            }
            return Ok(());
        };
        if !entry.pinned || entry.pinned_by != actor {
            self.batch.pin(entry.id, true)?;
        }
        pin.name = pin.name.filter(|name| self.context.history.name_problem(name).is_none());
        if pin.name != name_of(self.batch, entry) || pin.position != entry.pin_position {
            self.batch.arrange(entry.id, pin.name.as_deref(), pin.position)?;
        }
        Ok(())
    }

    /// A guest's entry merges only with one that it could see, so that it cannot test a guess.
    pub fn twin_of(&self, body: &EntryBody) -> Result<Option<EntryId>> {
        let viewer = Viewer::new(&self.context.guest, self.batch);
        let may_merge = |twin: &Entry| !body.is_written_by_guest || viewer.may_merge_with(twin);
        let value = body.value.iter().map(|(encoding, bytes)| (*encoding, &bytes[..]));
        let twins = self.batch.twins_of(value)?.into_iter().filter(may_merge);
        Ok(twins.max_by_key(|twin| twin.hidden).map(|twin| twin.id))
    }
}
