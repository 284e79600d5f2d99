//! Making the projections again from the events, and checking them against the events.
//!
//! A replay commits as it goes and notes where it is, so it can be cut off at any point. It changes
//! no event and no blob. That is the whole of a migration from format 1.

use redb::{
    Database, ReadableDatabase, ReadableTable, ReadableTableMetadata, TableDefinition, TableError,
    WriteTransaction,
};

use super::batch::Batch;
use super::entry::Entry;
use super::event::{EntryId, Event};
use super::format1;
use super::marks::MARK_TABLES;
use super::projection::{Row, entry_rows, event_rows};
use super::reader::Reader;
use super::tables::{Counters, Mode, PROJECTION_VERSION, PROJECTIONS, Tables};
use crate::clock::{Micros, Moment};
use crate::error::{Error, Result};
use crate::sealing::{Slots, random};

const COUNTERS: TableDefinition<u8, &[u8]> = TableDefinition::new("counters");

/// What a database that has just been opened still needs.
pub(crate) struct Readiness {
    pub needs_replay: bool,
    pub last_time: Micros,
    pub moment: Option<Moment>,
}

/// Brings the counters and the set of tables up to date. One that is so already is not written to.
pub(crate) fn prepare(database: &Database, slots: &Slots) -> Result<Readiness> {
    let counters = match current_counters(database)? {
        Some(counters) => counters,
        None => {
            slots.raise_version()?;
            let mut transaction = database.begin_write()?;
            transaction.set_quick_repair(true);
            let counters = renew_tables(&transaction)?;
            transaction.commit()?;
            counters
        }
    };
    let Counters { replay_from, last_time, moment, .. } = counters;
    Ok(Readiness { needs_replay: replay_from.is_some(), last_time, moment })
}

/// `None` where a table is missing, or anything is of another version.
fn current_counters(database: &Database) -> Result<Option<Counters>> {
    let transaction = database.begin_read()?;
    let counters = match transaction.open_table(COUNTERS) {
        Err(TableError::TableDoesNotExist(_)) => None,
        table => Counters::load(&table?)?,
    };
    let is_current = |counters: &Counters| {
        counters.projection_version == PROJECTION_VERSION && Tables::read(&transaction).is_ok()
    };
    Ok(counters.filter(is_current))
}

/// Empties the projections, and leaves a note that a replay must fill them.
fn renew_tables(transaction: &WriteTransaction) -> Result<Counters> {
    for name in PROJECTIONS.iter().filter(|name| !MARK_TABLES.contains(name)) {
        // Deleting goes by the name alone, so it also takes a table of other types.
        transaction.delete_table(TableDefinition::<(), ()>::new(name))?;
    }
    let mut tables = Tables::write(transaction)?;
    tables.save_marks()?;
    tables.clear_projections()?;
    let mut counters = match Counters::load(&tables.counters)? {
        Some(counters) => counters,
        None => {
            let row = tables.counters.remove(format1::COUNTERS_KEY)?;
            let old = row.map(|row| postcard::from_bytes(row.value())).transpose()?;
            let format1::Counters { last_id, last_event, last_time, served, .. } = old.unwrap_or_default();
            let counters = Counters { last_id, last_event, last_time, served, ..Counters::default() };
            tables.devices.insert(counters.device.0, random())?;
            counters
        }
    };
    counters.clear_weights();
    counters.projection_version = PROJECTION_VERSION;
    counters.replay_from = tables.events.first()?.map(|(number, _)| number.value());
    counters.save(&mut tables.counters)?;
    Ok(counters)
}

impl Batch<'_> {
    /// Throws the projections away and makes them again from the log.
    pub fn replay(&mut self) -> Result<()> {
        self.reader.tables.save_marks()?;
        self.reader.tables.clear_projections()?;
        self.counters.clear_weights();
        self.counters.replay_from = Some(0);
        self.continue_replay(u64::MAX).map(drop)
    }

    /// Projects at most `limit` more events, and says whether the replay is finished.
    pub(crate) fn continue_replay(&mut self, limit: u64) -> Result<bool> {
        for _ in 0..limit {
            let Some(from) = self.counters.replay_from else { break };
            let row = self.tables.events.range(from..)?.next().transpose()?;
            let next =
                row.map(|(number, bytes)| (number.value(), Event::decode_row(number.value(), bytes.value())));
            self.counters.replay_from = next.as_ref().map(|(number, _)| number + 1);
            let Some((number, event)) = next else { break };
            match event.and_then(|event| self.project_again(number, &event)) {
                // One damaged event must not keep the rest of a history from opening.
                Err(Error::Damaged(what)) => tracing::warn!("event {number} is passed over: {what}"),
                projected => projected?,
            }
        }
        let is_finished = self.counters.replay_from.is_none();
        if is_finished {
            self.restore_marks()?;
            self.reader.drop_vectors_of_no_entry()?;
        }
        Ok(is_finished)
    }

    fn project_again(&mut self, number: u64, event: &Event) -> Result<()> {
        let Some(id) = event.change.entry() else { return self.add_rows(event_rows(number, event)) };
        let before = self.entry(id)?;
        self.project(before, number, event).map(drop)
    }
}

/// What the tables should add up to.
#[derive(Default, PartialEq)]
struct Totals {
    events: u64,
    rows: u64,
    weight: u64,
}

impl<M: Mode> Reader<'_, M> {
    /// How many places differ from a replay. It goes entry by entry, so memory does not grow with the history.
    pub(crate) fn replay_mismatches(&self) -> Result<u64> {
        let mut mismatches = 0;
        let mut expected = Totals::default();
        for row in self.tables.entries.range(..)? {
            let (id, bytes) = row?;
            let Some(entry) = self.entry_if_as_replayed(id.value(), bytes.value()) else {
                mismatches += 1;
                continue;
            };
            expected.events += entry.events;
            expected.weight += entry.disk_weight();
            mismatches += self.count_missing(entry_rows(&entry), &mut expected)?;
        }
        for row in self.tables.events.range(..)? {
            let (number, bytes) = row?;
            if let Ok(event) = Event::decode_row(number.value(), bytes.value())
                && event.change.entry().is_none()
            {
                expected.events += 1;
                mismatches += self.count_missing(event_rows(number.value(), &event), &mut expected)?;
            }
        }
        let stored = Totals {
            events: self.tables.events.len()?,
            rows: self.tables.row_count()?,
            weight: self.tables.counters()?.weight,
        };
        Ok(mismatches + u64::from(expected != stored))
    }

    fn entry_if_as_replayed(&self, id: EntryId, row: &[u8]) -> Option<Entry> {
        let stored: Entry = postcard::from_bytes(row).ok()?;
        let mut replayed = None;
        for (number, event) in self.events_of(&stored).ok()? {
            replayed = Some(Entry::after(replayed, number, &event).ok()?);
        }
        replayed.filter(|replayed| replayed.id == id && *replayed == stored)
    }

    fn count_missing(&self, rows: Vec<Row>, expected: &mut Totals) -> Result<u64> {
        expected.rows += rows.len() as u64;
        rows.into_iter().map(|row| Ok(u64::from(!self.tables.has(row)?))).sum()
    }
}
