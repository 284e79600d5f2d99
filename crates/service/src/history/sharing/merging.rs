//! Storing what has come from another device. Each value passes `admit`, as a copy does.

use std::ops::Range;

use cliplog_formats::Content;
use cliplog_protocol::model::Holding;
use cliplog_protocol::{Error, Reason, Result};
use cliplog_store::{
    Actor, Batch, EARLIER_LIMIT, Entry, EntryId, Micros, Origin, Position, Provenance, Shelf, Unshared,
    Writing,
};
use cliplog_sync::merge::{
    self, Body, Change, Copies, Details, EntryBody, Facts, Key, Pin, Target, Update, Value, VariableBody,
    Visit,
};

use super::reading::{Reading, Setting};
use super::values::{content_of, formats_of, label_of};
use crate::history::admitting::StoredFacts;
use crate::history::definitions::save_variable;
use crate::history::erasing::{Erasure, erase_in};
use crate::history::keeping::{Kept, hide};
use crate::history::loading::Viewer;
use crate::history::log_notes::Note;
use crate::history::snippets::{name_of, take_out};
use crate::policy::{Arrival, Privacy, Source, Verdict, admit};
use crate::rules::StoredVariable;

/// What a merge means for the clipboard.
#[derive(Default)]
pub(crate) struct Aftermath {
    /// The latest copy that was made just now on another device, with its age.
    pub fresh: Option<(EntryId, Micros)>,
    /// Those with a new value, or with new formats of their application.
    pub revised: Vec<EntryId>,
    pub(super) erased: Vec<EntryId>,
}

pub(super) struct Merging<'m, 't> {
    pub setting: Setting<'m>,
    pub batch: &'m mut Batch<'t>,
    pub aftermath: Aftermath,
}

fn actor_of(is_a_guests: bool) -> Actor {
    if is_a_guests { Actor::Guest } else { Actor::Owner }
}

impl<'t> Merging<'_, 't> {
    fn reading(&self) -> Reading<'_, 't, Writing<'t>> {
        Reading { setting: &self.setting, reader: self.batch }
    }

    fn judge(&self, content: Content, actor: Actor, app: Option<&str>, mut details: Details) -> Verdict {
        let arrival = Arrival {
            app: app.map(|app| label_of(app).to_owned()),
            address: details.address.take(),
            app_formats: formats_of(details, &self.setting.policy.config),
            ..Arrival::new(content, Source::Synced(actor))
        };
        admit(&self.setting.policy, arrival, &StoredFacts::new(&self.setting.history.store))
    }

    /// `None` where it is not to be stored.
    fn judge_value(
        &self,
        value: Value,
        actor: Actor,
        app: Option<&str>,
        details: Details,
    ) -> Option<Verdict> {
        let content = content_of(value, &self.setting.policy.config)?;
        Some(self.judge(content, actor, app, details)).filter(|verdict| verdict.is_kept())
    }

    fn add_entry(&mut self, body: EntryBody, count: u64) -> Result<Option<EntryId>> {
        let (actor, count) = (actor_of(body.is_a_guests), count.max(1));
        let is_spared = body.pin.as_ref().is_some_and(|pin| !pin.is_a_guests);
        let has_expired = !is_spared && body.expires_at.is_some_and(|at| at <= self.setting.history.now());
        let verdict = self.judge_value(
            body.value,
            actor_of(body.is_written_by_guest),
            body.app.as_deref(),
            body.details,
        );
        let Some(kept) = verdict.as_ref().and_then(Kept::of).filter(|_| !has_expired) else {
            return Ok(None);
        };
        self.batch.act_as(actor);
        let from = Provenance { copied_at: Some(body.copied_at), ..Provenance::now(Origin::Synced, None) };
        let repeats_hidden = kept.repeats_hidden(self.batch)?;
        let parts = kept.put(self.batch)?;
        let entry = self.batch.add(parts, from)?;
        let entry = self.put_with(kept, entry, repeats_hidden)?;
        let copies = Copies {
            device: body.device,
            app: body.app,
            last_at: body.copied_at,
            first_at: body.first_copied_at,
            count,
            age: body.age,
            is_a_guests: body.is_a_guests,
        };
        let (earlier, pin, expires_at) = (body.earlier, body.pin.map(Some), body.expires_at);
        self.update_rest(
            &entry,
            Update { earlier, copies: Some(copies), pin, expires_at, ..Update::default() },
        )?;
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
    fn replace_value(
        &mut self,
        entry: &Entry,
        (value, at): (Value, Micros),
        writer: Actor,
        details: Details,
    ) -> Result<bool> {
        let verdict = self.judge_value(value, writer, None, details);
        let kept = verdict.as_ref().and_then(Kept::of).filter(|_| entry.earlier.len() < EARLIER_LIMIT);
        let Some(kept) = kept else { return Ok(false) };
        let repeats_hidden = kept.repeats_hidden(self.batch)?;
        let parts = kept.put(self.batch)?;
        self.batch.act_as(writer);
        let entry = self.batch.edit(entry.id, parts, Some(at))?;
        self.aftermath.revised.push(entry.id);
        self.put_with(kept, entry, repeats_hidden)?;
        Ok(true)
    }

    fn replace_details(&mut self, entry: &Entry, details: Details) -> Result<()> {
        let Ok(content) = self.batch.content(&entry.parts) else { return Ok(()) };
        let verdict = self.judge(content, Actor::Owner, None, details);
        let Some(kept) = Kept::of(&verdict) else { return Ok(()) };
        let changed = kept.put_address(self.batch, entry.clone())?;
        let changed = kept.put_app_formats(self.batch, changed)?;
        if changed.app_formats != entry.app_formats {
            self.aftermath.revised.push(entry.id);
        }
        Ok(())
    }

    /// All but the present value and its details.
    fn update_rest(&mut self, entry: &Entry, update: Update) -> Result<()> {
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
        let history = self.setting.history;
        let made_at = copies.age.map(|age| history.now().saturating_sub(age));
        let merged = cliplog_store::Copies {
            device: Some(label_of(&copies.device)).filter(|name| *name != self.setting.own_name),
            app: copies.app.as_deref().map(label_of),
            last_at: copies.last_at,
            first_at: copies.first_at,
            count: copies.count,
            fresh_at: made_at,
        };
        self.batch.merge_copies(id, merged)?;
        if let Some((age, at)) = copies.age.zip(made_at) {
            history.devices.note_copy_from_elsewhere(id, at);
            self.aftermath.fresh = Some((id, age));
        }
        Ok(())
    }

    /// Two devices may have given one name to two pins. Both keep it, as neither is the wrong one.
    fn put_pin(&mut self, entry: &Entry, pin: Option<Pin>) -> Result<()> {
        // An unpin must not make a guest's entry the owner's.
        let actor = pin.as_ref().map_or(entry.holder(), |pin| actor_of(pin.is_a_guests));
        self.batch.act_as(actor);
        let Some(mut pin) = pin else {
            if entry.pinned {
                let unpinned = self.batch.pin(entry.id, false)?;
                take_out(self.batch, unpinned)?;
            }
            return Ok(());
        };
        if !entry.pinned || entry.pinned_by != actor {
            self.batch.pin(entry.id, true)?;
        }
        pin.name.take_if(|name| self.setting.history.name_problem(name).is_some());
        if pin.name != name_of(self.batch, entry) || pin.position != entry.pin_position {
            self.batch.arrange(entry.id, pin.name.as_deref(), pin.position)?;
        }
        Ok(())
    }

    fn add_variable(&mut self, body: VariableBody) -> Result<Option<Key>> {
        let (mut texts, mut origins) = (Vec::new(), Vec::new());
        for text in body.texts {
            let (mut entries, mut is_forgotten) = (Vec::new(), false);
            for id in text.made_from {
                is_forgotten |= merge::is_forgotten(self, id)?;
                if let Some(Key::Entry(entry)) = merge::key_of(self, id)? {
                    entries.push(entry);
                }
            }
            let privacy = self
                .judge(Content::from_text(text.text.clone()), Actor::Owner, None, Details::default())
                .privacy;
            if privacy == Privacy::Withheld {
                return Ok(None);
            }
            if !is_forgotten {
                texts.push(text.text);
                origins.push((entries, privacy == Privacy::Hidden));
            }
        }
        let holding = match body.is_list {
            true => Holding::Items(texts),
            false if texts.len() == 1 => Holding::Value(texts.remove(0)),
            false => return Ok(None),
        };
        let mut variable = StoredVariable::typed(holding);
        for (item, (entries, is_private)) in variable.items.iter_mut().zip(origins) {
            item.origin.entries.extend(entries);
            item.origin.is_private = is_private;
        }
        self.batch.act_as(Actor::Owner);
        match save_variable(self.batch, &body.name, &variable) {
            Err(error) if error.reason != Reason::StorageFailed => return Ok(None),
            saved => saved?,
        }
        let key = self.setting.history.devices.key_of_name(&body.name);
        if let Some(names) = self.setting.names.get_mut() {
            names.insert(key, body.name);
        }
        Ok(Some(Key::Variable(key)))
    }

    /// A guest's entry merges only with one that it could see, so that it cannot test a guess.
    fn twin_of(&self, body: &EntryBody) -> Result<Option<EntryId>> {
        let viewer = Viewer::new(&self.setting.guest, self.batch);
        let may_merge = |twin: &Entry| {
            !body.is_written_by_guest
                || viewer.present_text(twin).is_ok_and(|seen| viewer.view.may_merge_with(twin, &seen))
        };
        let value = body.value.iter().map(|(encoding, bytes)| (*encoding, &bytes[..]));
        let twins = self.batch.twins_of(value)?.into_iter().filter(may_merge);
        Ok(twins.max_by_key(|twin| twin.hidden).map(|twin| twin.id))
    }

    fn remove_variable(&mut self, key: u64) -> Result<()> {
        let Some(name) = self.reading().names()?.get(&key).cloned() else { return Ok(()) };
        let private = merge::Source::outgoing(self, Key::Variable(key))?.is_none();
        if self.batch.undefine(Shelf::Variables, &name)? {
            Note::Removed { what: format!("variable {name}"), private }.log(self.batch)?;
        }
        Ok(())
    }
}

impl merge::Source for Merging<'_, '_> {
    fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        self.reading().row(key)
    }

    fn visit_rows(&self, keys: Range<&[u8]>, visit: Visit) -> Result<()> {
        self.reading().visit_rows(keys, visit)
    }

    fn has_changes(&self) -> Result<bool> {
        self.reading().has_changes()
    }

    fn has_change_to(&self, key: Key) -> Result<bool> {
        self.reading().has_change_to(key)
    }

    fn edition(&self) -> u64 {
        self.reading().edition()
    }

    fn outgoing(&self, key: Key) -> Result<Option<Body>> {
        self.reading().outgoing(key)
    }
}

impl Target for Merging<'_, '_> {
    fn set_row(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        Ok(self.batch.set_shared_row(key, value)?)
    }

    fn take_change(&mut self) -> Result<Option<Change>> {
        Ok(self.batch.take_unshared()?.map(|change| match change {
            Unshared::Entry(id) => Change::Entry(id),
            Unshared::Forgotten(id) => Change::Forgotten(id),
            Unshared::Expired(id) => Change::Expired(id),
            Unshared::Deleted(id) => Change::Deleted(id),
            Unshared::Variables => Change::Variables,
        }))
    }

    fn entry_after(&self, place: Option<(Micros, u64)>) -> Result<Option<(Micros, u64)>> {
        let from = place.map_or(Position::FIRST, |(at, id)| Position { at, id }.after());
        let next = self.batch.positions(from..=Position::LAST)?.next().transpose()?;
        Ok(next.map(|position| (position.at, position.id)))
    }

    fn variables(&self) -> Result<Vec<Key>> {
        let mut keys = Vec::from_iter(self.reading().names()?.keys().copied().map(Key::Variable));
        keys.sort();
        Ok(keys)
    }

    fn holds(&self, key: Key) -> Result<bool> {
        match key {
            Key::Entry(id) => Ok(self.batch.entry(id)?.is_some()),
            _ => Ok(self.facts(key)?.is_some()),
        }
    }

    fn facts(&self, key: Key) -> Result<Option<Facts>> {
        self.reading().facts(key)
    }

    fn body(&self, key: Key) -> Result<Option<Body>> {
        self.reading().body(key)
    }

    fn twin(&self, body: &Body) -> Result<Option<Key>> {
        match body {
            Body::Entry(entry) => Ok(self.twin_of(entry)?.map(Key::Entry)),
            Body::Variable(variable) => {
                let key = Key::Variable(self.setting.history.devices.key_of_name(&variable.name));
                Ok(self.holds(key)?.then_some(key))
            }
        }
    }

    fn add(&mut self, body: Body, copy_count: u64) -> Result<Option<Key>> {
        match body {
            Body::Entry(entry) => Ok(self.add_entry(*entry, copy_count)?.map(Key::Entry)),
            Body::Variable(variable) => self.add_variable(variable),
        }
    }

    fn update(&mut self, id: EntryId, mut update: Update) -> Result<bool> {
        let entry = self.batch.entry(id)?.ok_or_else(|| Error::no_entry(id))?;
        self.batch.act_as(entry.holder());
        match (update.value.take(), update.details.take()) {
            (Some(value), details) => {
                if !self.replace_value(
                    &entry,
                    value,
                    actor_of(update.is_written_by_guest),
                    details.unwrap_or_default(),
                )? {
                    return Ok(false);
                }
            }
            (None, Some(details)) => self.replace_details(&entry, details)?,
            (None, None) => {}
        }
        self.update_rest(&entry, update).map(|()| true)
    }

    fn set_hidden(&mut self, id: EntryId, is_hidden: bool) -> Result<()> {
        let Some(entry) = self.batch.entry(id)?.filter(|entry| entry.hidden != is_hidden) else {
            return Ok(());
        };
        let app = entry.app.and_then(|app| self.batch.label(app));
        let is_open = |content| {
            self.judge(content, Actor::Owner, app.as_deref(), Details::default()).privacy == Privacy::Open
        };
        if is_hidden || self.batch.content(&entry.parts).is_ok_and(is_open) {
            self.batch.act_as(Actor::Owner);
            self.batch.hide(id, is_hidden)?;
        }
        Ok(())
    }

    fn erase(&mut self, keys: &[Key]) -> Result<()> {
        self.batch.act_as(Actor::Owner);
        let mut ids = Vec::new();
        for &key in keys {
            match key {
                Key::Entry(id) if self.holds(key)? => ids.push(id),
                Key::Variable(key) => self.remove_variable(key)?,
                _ => {}
            }
        }
        erase_in(self.batch, &self.setting.guest, Erasure::Forget, &ids)?;
        self.aftermath.erased.extend(ids);
        self.setting.names.take();
        Ok(())
    }

    fn discard(&mut self, key: Key) -> Result<()> {
        let Key::Entry(id) = key else { return Ok(()) };
        erase_in(self.batch, &self.setting.guest, Erasure::Evict, &[id])
    }
}
