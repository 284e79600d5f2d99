//! What an entry or a variable is to sync, and how much of it may leave: no more than a guest would get.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use cliplog_formats::{Content, Kind};
use cliplog_protocol::Result;
use cliplog_protocol::model::Holding;
use cliplog_store::{Actor, Entry, Mode, Reader, Shelf, Unshared};
use cliplog_sync::FRESH_FOR;
use cliplog_sync::merge::{
    self, Body, Details, EntryBody, Facts, Key, Pin, Reach, Source, VariableBody, VariableText, Visit,
};
use serde::Serialize;

use super::values::{size_limit, value_of};
use crate::hashing::first_u64;
use crate::history::definitions::{load_variable, names_on};
use crate::history::loading::{is_hidden_in, recognised_text};
use crate::history::snippets::name_of;
use crate::history::state::History;
use crate::policy::{Policy, View};
use crate::rules::{Item, StoredVariable};

/// What holds through one transaction or snapshot.
pub(super) struct SyncContext<'h> {
    pub history: &'h History,
    pub policy: Arc<Policy>,
    pub guest: View,
    pub own_name: String,
    /// The variables' names, by their keys.
    pub names: OnceCell<HashMap<u64, String>>,
}

impl<'h> SyncContext<'h> {
    pub fn of(history: &'h History) -> Self {
        let policy = history.policy();
        let own_name = history.devices.own_name();
        Self { history, guest: View::guest(policy.clone()), policy, own_name, names: OnceCell::new() }
    }
}

/// A snapshot or a transaction, as the merge rules read it.
pub(super) struct Reading<'r, 's, M: Mode> {
    pub context: &'r SyncContext<'r>,
    pub reader: &'r Reader<'s, M>,
}

/// It is made from the numbers of blobs, and so tells nothing of what they hold.
fn digest(parts: &impl Serialize) -> u64 {
    let bytes = postcard::to_stdvec(parts).expect("it is plain data");
    first_u64(blake3::hash(&bytes))
}

pub(super) fn facts_of(entry: &Entry, reach: Reach) -> Facts {
    let has_details = entry.source_address.is_some() || !entry.app_formats.is_empty();
    Facts {
        value: entry.earlier.len() as u64,
        details: if has_details { digest(&(entry.source_address, &entry.app_formats)) } else { 0 },
        pin: if entry.pinned { digest(&(entry.pinned_by, entry.pin_name, entry.pin_position)) } else { 0 },
        expiry: entry.expires_at.map_or(0, i64::cast_unsigned),
        copies: entry.copy_count,
        changed_at: entry.earlier.last().map_or(0, |value| value.replaced_at),
        copied_at: entry.copied_at,
        is_hidden: entry.hidden,
        is_pinned_by_owner: entry.is_pinned_by_owner(),
        reach,
    }
}

impl<M: Mode> Reading<'_, '_, M> {
    pub fn names(&self) -> Result<&HashMap<u64, String>> {
        if let Some(names) = self.context.names.get() {
            return Ok(names);
        }
        let names = names_on(self.reader, Shelf::Variables)?.into_iter();
        let keyed = names.map(|name| (self.context.history.devices.key_of_name(&name), name));
        Ok(self.context.names.get_or_init(|| keyed.collect()))
    }

    /// One that is damaged counts as absent.
    fn variable(&self, key: u64) -> Result<Option<(&str, StoredVariable)>> {
        let Some(name) = self.names()?.get(&key) else { return Ok(None) };
        Ok(load_variable(self.reader, name).ok().flatten().map(|variable| (&**name, variable)))
    }

    pub fn facts(&self, key: Key) -> Result<Option<Facts>> {
        match key {
            Key::Entry(id) => Ok(self.reader.entry(id)?.map(|entry| facts_of(&entry, self.reach_of(&entry)))),
            Key::Variable(key) => {
                let Some((name, variable)) = self.variable(key)? else { return Ok(None) };
                let changed_at = self.reader.defined_at(Shelf::Variables, name)?.unwrap_or_default();
                let reach = if self.is_open(name, &variable) { Reach::Everywhere } else { Reach::Private };
                Ok(Some(Facts { value: changed_at.unsigned_abs(), changed_at, reach, ..Facts::default() }))
            }
            Key::Absent(_) => Ok(None),
        }
    }

    fn reach_of(&self, entry: &Entry) -> Reach {
        self.reader
            .textual_content(&entry.parts)
            .map_or(Reach::Here, |content| self.reach_with(entry, content))
    }

    /// An entry that guests are allowed to read stays at home all the same.
    fn reach_with(&self, entry: &Entry, content: Content) -> Reach {
        let size: usize = entry.parts.iter().map(|part| part.size as usize).sum();
        if self.context.guest.see_with(content, recognised_text(self.reader, entry), false).is_masked {
            Reach::Private
        } else if size > size_limit(&self.context.policy.config) {
            Reach::Here
        } else {
            Reach::Everywhere
        }
    }

    fn is_open(&self, name: &str, variable: &StoredVariable) -> bool {
        let seen = self.context.guest.variable(name, variable.clone(), &is_hidden_in(self.reader));
        seen.is_some_and(|seen| seen.items == variable.items)
    }

    pub fn body(&self, key: Key) -> Result<Option<Body>> {
        match key {
            Key::Entry(id) => {
                let Some(entry) = self.reader.entry(id)? else { return Ok(None) };
                let content = self.reader.content(&entry.parts).ok();
                Ok(content.map(|content| Body::Entry(self.body_of(&entry, content, &|_| true).into())))
            }
            Key::Variable(key) => {
                self.variable(key)?.map(|(name, stored)| self.variable_body(name, stored)).transpose()
            }
            Key::Absent(_) => Ok(None),
        }
    }

    /// With those of its earlier values that are `wanted`.
    fn body_of(&self, entry: &Entry, content: Content, wanted: &dyn Fn(&Content) -> bool) -> EntryBody {
        let reader = self.reader;
        let history = self.context.history;
        let earlier = entry.earlier.iter().filter_map(|value| {
            let content = reader.content(&value.parts).ok().filter(wanted)?;
            Some((value_of(content), value.replaced_at))
        });
        // A file manager's own formats name files too.
        let formats = if entry.kind == Kind::Files { Vec::new() } else { reader.app_formats(entry) };
        let formats = formats.into_iter().map(|format| (format.name, Vec::from(format.bytes).into()));
        let pin = || Pin {
            is_a_guests: entry.pinned_by == Actor::Guest,
            name: name_of(reader, entry),
            position: entry.pin_position,
        };
        let moment = history.store.moment();
        let other_device = entry.device.and_then(|name| reader.label(name));
        let is_fresh = |at: &i64| (0..FRESH_FOR).contains(&(moment.now - at));
        EntryBody {
            value: value_of(content),
            earlier: earlier.collect(),
            details: Details {
                address: entry.source_address.and_then(|address| reader.label(address)),
                formats: formats.collect(),
            },
            app: entry.app.and_then(|app| reader.label(app)),
            device: other_device.unwrap_or_else(|| self.context.own_name.clone()),
            copied_at: entry.copied_at,
            first_copied_at: entry.first_copied_at,
            jumped: entry.time_of_age(0, &moment).saturating_sub(entry.copied_at),
            fresh_at: history.devices.time_of_latest(entry.id).filter(is_fresh),
            is_a_guests: entry.holder() == Actor::Guest,
            is_written_by_guest: entry.written_by == Actor::Guest,
            pin: entry.pinned.then(pin),
            expires_at: entry.expires_at,
        }
    }

    fn variable_body(&self, name: &str, variable: StoredVariable) -> Result<Body> {
        let is_list = matches!(variable.holding_of(Vec::new()), Holding::Items(_));
        let mut texts = Vec::new();
        for Item { text, origin } in variable.items {
            let mut made_from = Vec::new();
            for id in origin.entries {
                made_from.extend(merge::ids_of(self, Key::Entry(id))?);
            }
            texts.push(VariableText { text, made_from });
        }
        Ok(Body::Variable(VariableBody { name: name.to_owned(), is_list, texts }))
    }

    fn outgoing_entry(&self, entry: &Entry) -> Option<EntryBody> {
        if entry.hidden {
            return None;
        }
        let content = self.reader.content(&entry.parts).ok()?;
        if self.reach_with(entry, content.clone()) != Reach::Everywhere {
            return None;
        }
        let guest = &self.context.guest;
        let limit = size_limit(&self.context.policy.config);
        let may_leave = |value: &Content| value.size() <= limit && !guest.see(value.clone()).is_masked;
        let mut body = self.body_of(entry, content, &may_leave);
        // What an edit took out may still be spelled in the address.
        let was_masked = body.earlier.len() < entry.earlier.len();
        body.details.address = body.details.address.and_then(|address| guest.address(&address, was_masked));
        body.app = body.app.map(|app| guest.name(&app).into_owned());
        if let Some(pin) = &mut body.pin {
            pin.name = pin.name.take().filter(|name| guest.text(name) == *name);
        }
        // Without its zero bytes, UTF-16 reads as text too.
        let is_plain = |bytes: &[u8]| guest.shows_name(&String::from_utf8_lossy(bytes).replace('\0', ""));
        if body.size() > limit || !body.details.formats.iter().all(|(_, bytes)| is_plain(bytes)) {
            body.details.formats.clear();
        }
        while body.size() > limit && !body.earlier.is_empty() {
            body.earlier.remove(0);
        }
        Some(body)
    }
}

impl<M: Mode> Source for Reading<'_, '_, M> {
    fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(self.reader.shared_row(key)?)
    }

    fn visit_rows(&self, keys: Range<&[u8]>, visit: Visit) -> Result<()> {
        self.reader.visit_shared_rows(keys, visit)
    }

    fn has_changes(&self) -> Result<bool> {
        Ok(self.reader.has_unshared()?)
    }

    fn has_change_to(&self, key: Key) -> Result<bool> {
        Ok(match key {
            Key::Entry(id) => self.reader.is_unshared(Unshared::Entry(id))?,
            Key::Variable(_) => self.reader.is_unshared(Unshared::Variables)?,
            Key::Absent(_) => false,
        })
    }

    fn edition(&self) -> u64 {
        digest(&(self.context.guest.edition(), size_limit(&self.context.policy.config)))
    }

    fn outgoing(&self, key: Key) -> Result<Option<Body>> {
        match key {
            Key::Entry(id) => {
                let body = self.reader.entry(id)?.and_then(|entry| self.outgoing_entry(&entry));
                Ok(body.map(|body| Body::Entry(body.into())))
            }
            Key::Variable(name) => {
                let is_open = self.variable(name)?.is_some_and(|(name, stored)| self.is_open(name, &stored));
                if is_open { self.body(key) } else { Ok(None) }
            }
            Key::Absent(_) => Ok(None),
        }
    }
}
