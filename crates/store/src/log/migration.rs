//! Readying a new database, or one of another version, for the replay that fills its projections.

use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition, TableError, WriteTransaction};

use super::counters::Counters;
use super::format1;
use super::marks::MARK_TABLES;
use super::tables::{PROJECTION_VERSION, PROJECTIONS, Tables};
use crate::clock::{Micros, Moment};
use crate::error::Result;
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
