//! Opening a store: making a new one, refusing a foreign or newer one, and migrating an older one.

use std::io::ErrorKind::NotFound;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use super::{Store, open_database};
use crate::clock::{Clock, SteadyClock, WallClock, now, steady_clock};
use crate::disk::{DATABASE_FILE, Disk, File, SLOT_FILE};
use crate::error::{Error, Result, without_panic};
use crate::index::Index;
use crate::log::{Readiness, prepare};
use crate::sealing::{Keys, MasterKey, Slots, Vault};

/// What a store takes from outside, beside its files and its key.
pub struct Opening<'a> {
    pub clock: WallClock,
    pub steady_clock: SteadyClock,
    /// Called before each step of a migration.
    pub on_progress: &'a dyn Fn(Progress),
    /// How many events a migration commits at a time.
    pub events_per_step: u64,
}

/// How far a migration is, in events' numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

impl Default for Opening<'_> {
    fn default() -> Self {
        Self {
            clock: Arc::new(now),
            steady_clock: steady_clock(),
            on_progress: &|_| {},
            events_per_step: 20_000,
        }
    }
}

impl Store {
    /// Whether `disk` holds a history, which only its own key can open.
    pub fn exists(disk: &dyn Disk) -> Result<bool> {
        Ok(disk.list()?.iter().any(|name| name == SLOT_FILE || name == DATABASE_FILE))
    }

    /// Opens the history on `disk`, or starts one. A refusal leaves every file as it was.
    pub fn open(disk: Arc<dyn Disk>, master: &MasterKey) -> Result<Self> {
        Self::open_with(disk, master, Opening::default())
    }

    pub fn open_with(disk: Arc<dyn Disk>, master: &MasterKey, opening: Opening) -> Result<Self> {
        without_panic(|| Self::open_and_migrate(disk, master, opening))
    }

    fn open_and_migrate(disk: Arc<dyn Disk>, master: &MasterKey, opening: Opening) -> Result<Self> {
        let keys = Keys::new(master);
        let (slots, file) = open_files(&*disk, &keys)?;
        let traffic = Arc::default();
        let database = open_database(&file, &traffic)?;
        let Readiness { needs_replay, last_time, moment } = prepare(&database, &slots)?;
        let vault = Arc::new(Vault { keys, slots });
        let store = Self {
            shared: Default::default(),
            index: Index::new(disk.clone(), vault.clone()),
            disk,
            vault,
            clock: Clock::new(opening.clock.clone(), opening.steady_clock.clone(), last_time, moment),
            file,
            traffic,
            database: RwLock::new(Some(database)),
            writer: Mutex::default(),
            planning: Mutex::default(),
        };
        // An interrupted forget is finished here.
        store.erase_doomed(&mut store.writer.lock())?;
        if needs_replay {
            store.finish_replay(&opening)?;
        }
        Ok(store)
    }

    /// Replays in steps, each of which is committed.
    fn finish_replay(&self, opening: &Opening) -> Result<()> {
        loop {
            let counters = self.snapshot()?.tables.counters()?;
            let done = counters.replay_from.unwrap_or_default().saturating_sub(1);
            (opening.on_progress)(Progress { done, total: counters.last_event });
            if self.write(|batch| batch.continue_replay(opening.events_per_step.max(1)))? {
                return Ok(());
            }
        }
    }
}

/// Returns the slots and the database's file. A first start that was cut short is begun again.
fn open_files(disk: &dyn Disk, keys: &Keys) -> Result<(Slots, File)> {
    let existing = |name| match disk.open(name) {
        Err(error) if error.kind() == NotFound => Ok(None),
        opened => opened.map(Some),
    };
    let slots = match existing(SLOT_FILE)? {
        Some(file) => Slots::open(file, keys)?,
        None => None,
    };
    let database = existing(DATABASE_FILE)?;
    let slots = match slots {
        Some(slots) => slots,
        None if database.is_some() => return Err(Error::MissingFile(SLOT_FILE)),
        None => Slots::create(disk.create(SLOT_FILE)?, keys)?,
    };
    let is_new = slots.was_never_used()?;
    let file = match database {
        Some(file) if is_new && open_database(&file, &Arc::default()).is_ok() => file,
        _ if is_new => disk.create(DATABASE_FILE)?,
        Some(file) if file.len()? > 0 => file,
        _ => return Err(Error::MissingFile(DATABASE_FILE)),
    };
    Ok((slots, file))
}
