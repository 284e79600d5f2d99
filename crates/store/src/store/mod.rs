//! The store as a whole: it joins the log, its keys and its index.

mod caches;
mod indexing;
mod opening;
mod packing;
mod reserve;
mod shared_reader;
mod snapshot;
mod verify;
mod writing;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

pub use indexing::Lens;
pub use opening::{Opening, Progress};
pub use packing::{LOOSE_LIMIT, loose_weight};
use parking_lot::{Mutex, RwLock};
use redb::{Database, ReadableDatabase};
pub use reserve::Reclaim;
use shared_reader::SharedReader;
pub use snapshot::Snapshot;
pub use verify::Report;

use crate::clock::{Clock, Micros, Moment};
use crate::disk::{CountingBackend, Disk, File};
use crate::error::Result;
use crate::index::{Builds, Index};
use crate::log::{Reader, Tables};
use crate::sealing::Vault;

/// redb's own default is 1 GiB. The system's page cache does the rest.
const CACHE_SIZE: usize = 4 << 20;

pub struct Store {
    /// First, so that it is dropped before the database.
    shared: SharedReader,
    vault: Arc<Vault>,
    index: Index,
    clock: Clock,
    disk: Arc<dyn Disk>,
    file: File,
    /// Since the database was last opened to empty its cache.
    traffic: Arc<AtomicUsize>,
    /// `None` after a failed write, until it can be opened again.
    database: RwLock<Option<Database>>,
    writer: Mutex<Writer>,
    /// Locked while an index build chooses its stretch, so that no two choose the same.
    planning: Mutex<()>,
}

/// Whoever has this locked is the only one that writes.
#[derive(Default)]
struct Writer {
    builds: Builds,
    /// Every doomed slot has been overwritten, so the next commit can drop the list.
    has_erased_doomed: bool,
}

impl Store {
    /// Does the loading that the first write would otherwise wait for.
    pub fn warm_up(&self) -> Result<()> {
        self.vault.slots.load()
    }

    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        let (reader, lease) = self.shared.get_or_open(|| {
            let tables = self.with_database(|database| Tables::read(&database.begin_read()?))?;
            Ok(Arc::new(Reader::new(self.vault.clone(), tables)))
        })?;
        Ok(Snapshot { reader, _lease: lease, index: &self.index })
    }

    /// A time that all committed events are at or before, and all events to come are after.
    pub fn mark(&self) -> Micros {
        self.clock.mark()
    }

    /// The time by the wall clock that the store was opened with.
    pub fn now(&self) -> Micros {
        self.clock.wall()
    }

    pub fn moment(&self) -> Moment {
        self.clock.moment()
    }

    /// The size of the wall clock's latest jump since the last run.
    pub fn latest_jump(&self) -> Option<Micros> {
        self.clock.latest_jump()
    }

    /// Every commit saves the time and the clock's jumps. This makes one for them where none has come.
    pub fn save_clock(&self) -> Result<()> {
        let saved = self.snapshot()?.tables.counters()?.moment.unwrap_or_default();
        if self.clock.needs_saving(&saved) { self.write(|_| Ok(())) } else { Ok(()) }
    }

    fn with_database<T>(&self, work: impl FnOnce(&Database) -> Result<T>) -> Result<T> {
        if let Some(database) = &*self.database.read() {
            return work(database);
        }
        match &mut *self.database.write() {
            Some(database) => work(database),
            closed => work(closed.insert(open_database(&self.file, &self.traffic)?)),
        }
    }
}

fn open_database(file: &File, traffic: &Arc<AtomicUsize>) -> Result<Database> {
    let backend = CountingBackend { file: file.clone(), traffic: traffic.clone() };
    Ok(Database::builder().set_cache_size(CACHE_SIZE).create_with_backend(backend)?)
}
