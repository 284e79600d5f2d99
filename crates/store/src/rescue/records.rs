//! Working out which entries and names were in the history, from the events and the entries' rows.
//!
//! Each of the two tables stands in for the other. Where both have a hole, freed pages are searched, and
//! what they hold is taken only if nothing shows that it was erased.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::pages::{Pages, Span, Widths};
use super::trees::{Catalogue, Table};
use crate::log::{BlobId, Change, Entry, EntryId, Event, GlobalId, Shelf, is_mid_replay};

const NUMBERED: Widths = Widths { key: Some(8), value: None };
const IDS_ONLY: Widths = Widths { key: Some(8), value: Some(0) };
const COUNTERS: Widths = Widths { key: Some(1), value: None };

pub(super) struct Records<'p> {
    pages: &'p Pages,
    events: Table,
    entries: Table,
    hidden: Table,
    /// What was found for the holes, in pages that may be stale.
    stray_events: BTreeMap<u64, Span>,
    stray_entries: HashMap<EntryId, Entry>,
    /// A tombstone holds wherever it is found.
    forgotten: BTreeSet<GlobalId>,
}

pub(super) struct Definition {
    pub shelf: Shelf,
    pub name: BlobId,
    pub body: BlobId,
}

pub(super) struct Resolved {
    /// Oldest first.
    pub definitions: Vec<Definition>,
    /// The blobs that the records which were found name. `None` where no event is missing.
    pub named_blobs: Option<HashSet<BlobId>>,
}

/// What the events say.
#[derive(Default)]
struct Log {
    /// Only those of the entries whose rows are not certain.
    by_entry: BTreeMap<EntryId, Vec<(u64, Event)>>,
    definitions: Vec<(u64, Definition)>,
    /// The last event that names each blob, and its entry.
    last_use: HashMap<BlobId, (u64, Option<EntryId>)>,
}

impl Log {
    fn note_use(&mut self, blob: BlobId, number: u64, by: Option<EntryId>) {
        let last = self.last_use.entry(blob).or_insert((number, by));
        *last = (*last).max((number, by));
    }

    /// An erased blob's slot goes to a later blob, which a stale record would then seem to hold.
    fn may_be_reused(&self, blob: BlobId, since: u64, by: Option<EntryId>) -> bool {
        self.last_use.get(&blob).is_some_and(|&(number, user)| number > since && (by.is_none() || user != by))
    }
}

impl<'p> Records<'p> {
    pub fn read(pages: &'p Pages) -> Self {
        let catalogue = Catalogue::read(pages);
        let counters = catalogue.table("counters", COUNTERS);
        let lacks_rows = counters.rows.values().any(|span| is_mid_replay(&pages.read(span)));
        Self {
            pages,
            events: catalogue.table("events", NUMBERED),
            entries: if lacks_rows { Table::unknown() } else { catalogue.table("entries", NUMBERED) },
            hidden: catalogue.table("hidden", IDS_ONLY),
            stray_events: BTreeMap::new(),
            stray_entries: HashMap::new(),
            forgotten: BTreeSet::new(),
        }
    }

    /// How many entries there were, where that is known.
    pub fn entry_count(&self) -> Option<u64> {
        self.entries.length
    }

    /// Whether an entry's latest change may be lost from both tables.
    pub fn may_be_outdated(&self) -> bool {
        !self.events.is_whole() && !self.entries.is_whole()
    }

    /// Takes from the page at `offset` whatever could fill a hole.
    pub fn gather(&mut self, offset: u64) {
        let has_holes = !self.events.is_whole() || !self.entries.is_whole();
        if !has_holes || self.events.reached.contains(&offset) || self.entries.reached.contains(&offset) {
            return;
        }
        let Some(rows) = self.pages.leaf(offset, NUMBERED) else { return };
        let keys = self.pages.keys(&rows);
        if !keys.is_sorted_by(|one, next| one < next) {
            return;
        }
        for (key, row) in keys.into_iter().zip(rows) {
            let bytes = self.pages.read(&row.value);
            if let Some(entry) = Entry::decode_exactly(&bytes).filter(|entry| entry.id == key) {
                let is_newer =
                    self.stray_entries.get(&key).is_none_or(|known| known.last_event < entry.last_event);
                if is_newer && self.entries.is_in_hole(key) {
                    self.stray_entries.insert(key, entry);
                }
            } else if let Some(event) = Event::decode_exactly(key, &bytes) {
                if let Change::Forgotten { entries } = event.change {
                    self.forgotten.extend(entries);
                } else if self.events.is_in_hole(key) {
                    self.stray_events.insert(key, row.value);
                }
            }
        }
    }

    /// Visits the entries, and returns the rest.
    pub fn resolve(mut self, mut visit: impl FnMut(Entry)) -> Resolved {
        let mut certain = BTreeSet::new();
        let mut log = Log::default();
        let has_holes = !self.events.is_whole();
        for span in self.entries.rows.values() {
            let Some(entry) = Entry::decode_exactly(&self.pages.read(span)) else { continue };
            certain.insert(entry.id);
            if has_holes {
                for blob in entry.blobs() {
                    log.note_use(blob, entry.last_event, Some(entry.id));
                }
            }
            visit(entry);
        }
        self.read_log(&certain, &mut log);
        for stray in self.stray_entries.values() {
            log.by_entry.entry(stray.id).or_default();
            for blob in stray.blobs() {
                log.note_use(blob, stray.global_id.sequence, Some(stray.id));
            }
        }
        for (&id, events) in &log.by_entry {
            let Some(mut entry) = self.rebuild(id, events).filter(|entry| self.was_in_history(entry, &log))
            else {
                continue;
            };
            // The event that hid it may be one of those that are lost.
            entry.hidden |= self.hidden.rows.contains_key(&id);
            visit(entry);
        }
        let definitions = std::mem::take(&mut log.definitions).into_iter();
        let was_in_history = |(number, definition): &(u64, Definition)| {
            let may_be_reused = |blob| log.may_be_reused(blob, *number, None);
            self.events.rows.contains_key(number)
                || ![definition.name, definition.body].into_iter().any(may_be_reused)
        };
        Resolved {
            definitions: definitions.filter(was_in_history).map(|(_, definition)| definition).collect(),
            named_blobs: has_holes.then(|| log.last_use.into_keys().collect()),
        }
    }

    fn read_log(&mut self, certain: &BTreeSet<EntryId>, log: &mut Log) {
        let has_holes = !self.events.is_whole();
        for (&number, span) in self.events.rows.iter().chain(&self.stray_events) {
            let Some(event) = Event::decode_exactly(number, &self.pages.read(span)) else { continue };
            let id = event.change.entry();
            if has_holes {
                for blob in blobs_in(&event.change) {
                    log.note_use(blob, number, id);
                }
            }
            match event.change {
                Change::Forgotten { entries } => self.forgotten.extend(entries),
                Change::Defined { shelf, name, body } => {
                    log.definitions.push((number, Definition { shelf, name, body }))
                }
                _ => {
                    if let Some(id) = id.filter(|id| !certain.contains(id)) {
                        log.by_entry.entry(id).or_default().push((number, event));
                    }
                }
            }
        }
        log.definitions.sort_by_key(|&(number, _)| number);
        for events in log.by_entry.values_mut() {
            events.sort_by_key(|&(number, _)| number);
        }
    }

    /// From a stray row and the events after it, or from the events alone.
    fn rebuild(&self, id: EntryId, events: &[(u64, Event)]) -> Option<Entry> {
        let mut entry = self.stray_entries.get(&id).cloned();
        for (number, event) in events {
            if entry.as_ref().is_none_or(|entry| entry.last_event < *number) {
                entry = Entry::after(entry, *number, event).ok();
            }
        }
        entry
    }

    fn was_in_history(&self, entry: &Entry, log: &Log) -> bool {
        let is_erased = self.entries.surely_lacks(entry.id)
            || self.events.surely_lacks(entry.last_event)
            || self.forgotten.contains(&entry.global_id);
        let is_certain =
            self.events.rows.contains_key(&entry.last_event) || self.entries.rows.contains_key(&entry.id);
        let may_be_reused = |blob| log.may_be_reused(blob, entry.last_event, Some(entry.id));
        !is_erased && (is_certain || !entry.parts.iter().any(|part| may_be_reused(part.blob)))
    }
}

fn blobs_in(change: &Change) -> Vec<BlobId> {
    match *change {
        Change::Added { origin, ref parts, app, .. } => {
            parts.iter().map(|part| part.blob).chain(app).chain(origin.device()).collect()
        }
        Change::Edited { ref parts, .. } | Change::Superseded { ref parts, .. } => {
            parts.iter().map(|part| part.blob).collect()
        }
        Change::Merged { device, app, .. } => device.into_iter().chain(app).collect(),
        Change::Attached { ref formats, .. } => {
            formats.iter().flat_map(|format| [format.name, format.blob]).collect()
        }
        Change::Recognised { text, .. } => vec![text.blob],
        Change::Defined { name, body, .. } => vec![name, body],
        Change::Noted { body: blob } | Change::Sourced { address: blob, .. } => vec![blob],
        Change::CopiedAgain { app: blob, .. }
        | Change::Arranged { name: blob, .. }
        | Change::Derived { value: blob, .. } => Vec::from_iter(blob),
        Change::Pinned { .. }
        | Change::Hidden { .. }
        | Change::Allowed { .. }
        | Change::Expires { .. }
        | Change::Forgotten { .. } => Vec::new(),
    }
}
