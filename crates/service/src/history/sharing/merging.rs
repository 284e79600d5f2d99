//! A transaction of the history, as the merge rules see it.

use std::ops::Range;

use cliplog_protocol::Result;
use cliplog_store::{Actor, EntryId, Micros, Position, Unshared};
use cliplog_sync::merge::{Body, Change, Details, Facts, Key, Reach, Source, Target, Update, Visit};

use super::reading::facts_of;
use super::storing::{Merging, actor_of};
use crate::history::erasing::{Erasure, erase_in};
use crate::history::loading::existing_entry;
use crate::policy::Privacy;

impl Source for Merging<'_, '_> {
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

    fn entry_count(&self) -> Result<u64> {
        Ok(self.batch.entry_count()?)
    }

    fn entry_before(&self, place: Option<(Micros, u64)>) -> Result<Option<(Micros, u64)>> {
        let until = place.map_or(Position::LAST, |(at, id)| Position { at, id }.before());
        let next = self.batch.positions(Position::FIRST..=until)?.next_back().transpose()?;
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

    fn facts_on_arrival(&self, key: Key) -> Result<Option<Facts>> {
        match key {
            Key::Entry(id) => Ok(self.batch.entry(id)?.map(|entry| facts_of(&entry, Reach::Everywhere))),
            _ => self.facts(key),
        }
    }

    fn body(&self, key: Key) -> Result<Option<Body>> {
        self.reading().body(key)
    }

    fn twin(&self, body: &Body) -> Result<Option<Key>> {
        match body {
            Body::Entry(entry) => Ok(self.twin_of(entry)?.map(Key::Entry)),
            Body::Variable(variable) => {
                let key = Key::Variable(self.context.history.devices.key_of_name(&variable.name));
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
        let entry = existing_entry(self.batch, id)?;
        self.batch.act_as(entry.holder());
        match (update.value.take(), update.details.take()) {
            (Some(value), details) => {
                let writer = actor_of(update.is_written_by_guest);
                let is_taken = self.replace_value(&entry, value, writer, details.unwrap_or_default())?;
                if !is_taken {
                    return Ok(false);
                }
            }
            (None, Some(details)) => self.replace_details(&entry, details)?,
            (None, None) => {}
        }
        self.update_rest(&entry, update)?;
        Ok(true)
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
        erase_in(self.batch, &self.context.guest, Erasure::Forget, &ids)?;
        self.effects.erased.extend(ids);
        self.context.names.take();
        Ok(())
    }

    fn discard(&mut self, key: Key) -> Result<()> {
        let Key::Entry(id) = key else { return Ok(()) };
        erase_in(self.batch, &self.context.guest, Erasure::Evict, &[id])
    }
}
