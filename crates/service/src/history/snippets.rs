//! Snippets: the names of the pins, and their order.

use cliplog_formats::Content;
use cliplog_protocol::model::Arrangement;
use cliplog_protocol::{Error, Reason, Result};
use cliplog_store::{Actor, Batch, Entry, EntryId, Mode, Reader};

use super::keeping::pin;
use super::loading::existing_entry;
use super::state::History;
use crate::policy::{Arrival, Privacy, Source};

const NAME_LIMIT: usize = 100;

impl History {
    pub fn arrange(&self, id: EntryId, arrangement: &Arrangement) -> Result<()> {
        let name = arrangement.name.as_deref().map(str::trim);
        if let Some(problem) = name.and_then(|name| self.name_problem(name)) {
            return Err(Error::invalid("name", problem));
        }
        if arrangement.position == Some(0) {
            return Err(Error::invalid("position", "the first is 1"));
        }
        self.change(Actor::Owner, |batch| {
            let entry = existing_entry(batch, id)?;
            let was_pinned = entry.pinned;
            let mut entry = pin(batch, entry, Actor::Owner)?;
            if !was_pinned {
                entry = arrange_last(batch, &entry)?;
            }
            if let Some(name) = name {
                rename(batch, &entry, name)?;
            }
            let mut place = arrangement.position.map(|position| position - 1);
            if let Some(other) = arrangement.in_place_of {
                place = in_order(batch)?.iter().position(|pin| pin.id == other);
            }
            if let Some(place) = place {
                move_to(batch, id, place)?;
            }
            Ok(())
        })
    }

    /// A name is stored too, so it passes `admit`.
    pub(super) fn name_problem(&self, name: &str) -> Option<String> {
        if name.chars().nth(NAME_LIMIT).is_some() {
            return Some(format!("it is over the limit of {NAME_LIMIT} characters"));
        }
        if name.contains(char::is_control) {
            return Some("it holds a line break or another control character".into());
        }
        let arrival = Arrival::new(Content::from_text(name.to_owned()), Source::Edited(Actor::Owner));
        let is_private = !name.is_empty() && self.admit(arrival).privacy != Privacy::Open;
        is_private.then(|| "it holds the API key, or a forget or hide trigger matches it".into())
    }

    pub fn snippet_named(&self, name: &str) -> Result<EntryId> {
        let found = self.store.snapshot()?.pin_named(name.trim())?;
        let hint = "`cliplog search --pinned` shows the names.";
        found.ok_or_else(|| Error::new(Reason::NotFound, "No pin has this name.", hint))
    }
}

/// A position is a time in microseconds, so that a pin which has none can stand by its first copy.
pub(super) fn order_of(entry: &Entry) -> (u64, EntryId) {
    let first_copied_at = entry.first_copied_at.max(0).unsigned_abs();
    (entry.pin_position.unwrap_or(first_copied_at), entry.id)
}

fn in_order(reader: &Reader<impl Mode>) -> Result<Vec<Entry>> {
    let mut pins = reader.pinned()?;
    pins.sort_by_key(order_of);
    Ok(pins)
}

pub(super) fn name_of(reader: &Reader<impl Mode>, entry: &Entry) -> Option<String> {
    reader.label(entry.pin_name?)
}

/// For an entry that has just been pinned.
pub(super) fn arrange_last(batch: &mut Batch, entry: &Entry) -> Result<Entry> {
    let now = batch.last_time().max(0).unsigned_abs();
    Ok(batch.arrange(entry.id, None, Some(now))?)
}

/// For an entry that has just been unpinned.
pub(super) fn clear_arrangement(batch: &mut Batch, entry: Entry) -> Result<Entry> {
    let is_arranged = entry.pin_name.is_some() || entry.pin_position.is_some();
    Ok(if is_arranged { batch.arrange(entry.id, None, None)? } else { entry })
}

fn rename(batch: &mut Batch, entry: &Entry, name: &str) -> Result<()> {
    if let Some(other) = batch.pin_named(name)?.filter(|&other| other != entry.id) {
        return Err(Error::invalid("name", format!("the snippet of entry {other} has it already")));
    }
    let name = Some(name).filter(|name| !name.is_empty());
    if name != name_of(batch, entry).as_deref() {
        batch.arrange(entry.id, name, entry.pin_position)?;
    }
    Ok(())
}

/// The pins keep the positions that they have between them, so only those that it passes are written.
fn move_to(batch: &mut Batch, id: EntryId, place: usize) -> Result<()> {
    let mut pins = in_order(batch)?;
    let positions = Vec::from_iter(pins.iter().map(|pin| order_of(pin).0));
    let from = pins.iter().position(|pin| pin.id == id).ok_or_else(|| Error::no_entry(id))?;
    let moved = pins.remove(from);
    pins.insert(place.min(pins.len()), moved);
    let mut lowest_free = 0;
    for (pin, position) in pins.iter().zip(positions) {
        let position = position.max(lowest_free);
        lowest_free = position.saturating_add(1);
        if position != order_of(pin).0 {
            let name = name_of(batch, pin);
            batch.arrange(pin.id, name.as_deref(), Some(position))?;
        }
    }
    Ok(())
}
