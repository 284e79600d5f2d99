//! Carrying a verdict out. This is the only code that gives content to the store.

use cliplog_store::{Actor, Batch, Entry, Micros, Parts, Result};

use super::log_notes::Note;
use super::variables::assign;
use crate::policy::Verdict;

/// A verdict that lets its content be stored.
#[derive(Clone, Copy)]
pub(super) struct Kept<'v>(&'v Verdict);

impl<'v> Kept<'v> {
    pub fn of(verdict: &'v Verdict) -> Option<Self> {
        verdict.is_kept().then_some(Self(verdict))
    }

    pub fn put(self, batch: &mut Batch) -> Result<Parts> {
        batch.put(self.0.content())
    }

    pub fn put_result(self, batch: &mut Batch) -> Result<Option<Parts>> {
        self.0.kept_result().map(|result| batch.put(result)).transpose()
    }

    pub fn put_as_recognised(self, batch: &mut Batch, entry: &Entry) -> Result<Entry> {
        batch.recognise(entry.id, &self.0.content().text())
    }

    /// With no address, the entry keeps the one that it has.
    pub fn put_address(self, batch: &mut Batch, entry: Entry) -> Result<Entry> {
        let Some(address) = &self.0.arrival.address else { return Ok(entry) };
        let known = entry.source_address.and_then(|address| batch.label(address));
        if known.as_ref() == Some(address) { Ok(entry) } else { batch.set_source(entry.id, address) }
    }

    /// They replace those that the entry has.
    pub fn put_app_formats(self, batch: &mut Batch, entry: Entry) -> Result<Entry> {
        let formats = &self.0.arrival.app_formats;
        if formats.len() == entry.app_formats.len() && *formats == batch.app_formats(&entry) {
            return Ok(entry);
        }
        let named_bytes = Vec::from_iter(formats.iter().map(|format| (&*format.name, &*format.bytes)));
        batch.attach(entry.id, &named_bytes)
    }

    /// Whether a new value is hidden for being like a hidden entry. Only the transaction that stores
    /// it can tell, since that entry may be a moment older.
    pub fn repeats_hidden(self, batch: &Batch) -> Result<bool> {
        Ok(self.0.inherits_hiding() && batch.hides(self.0.content())?)
    }

    /// Hides, pins and expires the entry, and changes the variables, as the verdict says.
    pub fn apply_to(self, batch: &mut Batch, mut entry: Entry, is_fresh_copy: bool) -> Result<Entry> {
        let effects = &self.0.effects;
        if self.0.is_hidden() {
            entry = hide(batch, entry)?;
        }
        if let Some(actor) = effects.pin {
            entry = pin(batch, entry, actor)?;
            batch.act_as(self.0.actor());
        }
        match effects.expires_at {
            // The time counts anew from each copy.
            Some(at) if is_fresh_copy => entry = batch.expire(entry.id, at)?,
            Some(at) => entry = expire_by(batch, entry, at)?,
            None => {}
        }
        let mut failures = effects.failures.clone();
        for assignment in &effects.assignments {
            let mut assignment = assignment.clone();
            let origin = &mut assignment.item.origin;
            if origin.is_from_copy {
                origin.entries.insert(entry.id);
            }
            if let Err(error) = assign(batch, &assignment) {
                failures.push(error.message.into());
            }
        }
        for problem in failures {
            Note::RuleFailed { problem, entry: entry.id }.log(batch)?;
        }
        Ok(entry)
    }
}

pub(super) fn hide(batch: &mut Batch, entry: Entry) -> Result<Entry> {
    if entry.hidden { Ok(entry) } else { batch.hide(entry.id, true) }
}

/// The owner's pin takes a guest's place, and never the other way. The batch is then `actor`'s.
pub(super) fn pin(batch: &mut Batch, entry: Entry, actor: Actor) -> Result<Entry> {
    batch.act_as(actor);
    let has_it = if actor == Actor::Owner { entry.is_pinned_by_owner() } else { entry.pinned };
    if has_it { Ok(entry) } else { batch.pin(entry.id, true) }
}

/// An earlier expiry stands.
pub(super) fn expire_by(batch: &mut Batch, entry: Entry, at: Micros) -> Result<Entry> {
    if entry.expires_at.is_some_and(|earlier| earlier <= at) { Ok(entry) } else { batch.expire(entry.id, at) }
}
