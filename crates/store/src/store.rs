//! Opening the store, and making changes durable.

use std::io::ErrorKind::NotFound;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use redb::{Database, ReadableDatabase, ReadableTable, ReadableTableMetadata};

use crate::disk::{Disk, File, Lent};
use crate::index::{Builds, Segments};
use crate::keys::Keys;
use crate::slots::{Slot, Slots};
use crate::tables::Tables;
use crate::{Batch, Error, MasterKey, Micros, Reader, Result, Snapshot};

const SLOT_FILE: &str = "slots";
const DATABASE_FILE: &str = "history.redb";
/// redb's own default is 1 GiB. The system's page cache does the rest.
const CACHE_SIZE: usize = 4 << 20;

pub struct Store {
    pub(crate) disk: Arc<dyn Disk>,
    pub(crate) keys: Keys,
    pub(crate) slots: Slots,
    pub(crate) segments: Segments,
    pub(crate) writer: Mutex<Writer>,
    file: File,
    /// `None` after a failed write, until it can be opened again.
    database: RwLock<Option<Database>>,
    clock: Mutex<Clock>,
}

#[derive(Default)]
pub(crate) struct Writer {
    pub builds: Builds,
    /// Every doomed slot has been overwritten, so the next commit can drop the list.
    is_erased: bool,
}

#[derive(Default)]
struct Clock {
    last: Micros,
    /// The last time given out before the running batch began.
    settled: Option<Micros>,
}

impl Store {
    /// Whether `disk` holds a history, which only its own key can open.
    pub fn exists(disk: &dyn Disk) -> Result<bool> {
        Ok(disk.list()?.iter().any(|name| name == SLOT_FILE || name == DATABASE_FILE))
    }

    /// Opens the history on `disk`, or starts one. A refusal leaves every file as it was.
    pub fn open(disk: Arc<dyn Disk>, master: &MasterKey) -> Result<Self> {
        let keys = Keys::new(master);
        let existing = |name| match disk.open(name) {
            Err(error) if error.kind() == NotFound => Ok(None),
            opened => opened.map(Some),
        };
        let slots = existing(SLOT_FILE)?.map(|file| Slots::open(file, &keys)).transpose()?.flatten();
        let (slots, file) = match (slots, existing(DATABASE_FILE)?) {
            (None, None) => (Slots::create(disk.create(SLOT_FILE)?, &keys)?, disk.create(DATABASE_FILE)?),
            (None, Some(_)) => return Err(Error::MissingFile(SLOT_FILE)),
            (Some(slots), None) if slots.was_never_used()? => (slots, disk.create(DATABASE_FILE)?),
            (Some(slots), Some(file)) if slots.was_never_used()? && open_database(&file).is_err() => {
                (slots, disk.create(DATABASE_FILE)?)
            }
            (Some(slots), Some(file)) if file.len()? > 0 || slots.was_never_used()? => (slots, file),
            (Some(_), _) => return Err(Error::MissingFile(DATABASE_FILE)),
        };
        let database = RwLock::new(Some(open_database(&file)?));
        let (segments, writer, clock) = Default::default();
        let store = Self { disk, keys, slots, segments, writer, file, database, clock };
        store.clock.lock().last = store.snapshot()?.tables.counters()?.last_time;
        // An interrupted forget is finished here.
        store.erase(&mut store.writer.lock())?;
        Ok(store)
    }

    /// Does the loading that the first write would otherwise wait for.
    pub fn warm_up(&self) -> Result<()> {
        self.slots.load()
    }

    fn with_database<T>(&self, work: impl FnOnce(&Database) -> Result<T>) -> Result<T> {
        if let Some(database) = &*self.database.read() {
            return work(database);
        }
        match &mut *self.database.write() {
            Some(database) => work(database),
            closed => work(closed.insert(open_database(&self.file)?)),
        }
    }

    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        let tables = self.with_database(|database| Tables::read(&database.begin_read()?))?;
        Ok(Reader { store: self, tables })
    }

    /// Runs `work` in one transaction. On return it is durable, and what it removed is erased.
    pub fn write<T, E: From<Error>>(
        &self,
        work: impl FnOnce(&mut Batch) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.write_as(&mut self.writer.lock(), work)
    }

    pub(crate) fn write_as<T, E: From<Error>>(
        &self,
        writer: &mut Writer,
        work: impl FnOnce(&mut Batch) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        // No slot may be reused while an older list could still erase it.
        self.erase(writer)?;
        let settled = self.mark();
        self.clock.lock().settled = Some(settled);
        let mut filled = Vec::new();
        let outcome = self.commit(writer, &mut filled, work);
        self.clock.lock().settled = None;
        // The caller's error type hides whether the disk failed, so redb is asked.
        let is_broken = || self.with_database(|database| Ok(database.begin_write()?.abort()?)).is_err();
        if !matches!(outcome, Ok(Ok(_))) {
            if outcome.as_ref().is_err_and(Error::needs_reopening) || is_broken() {
                *self.database.write() = None;
            }
            if let Err(error) = self.erase_unused(filled) {
                tracing::debug!("the keys of a failed write are left for `verify` to erase: {error}");
            }
        }
        let value = outcome??;
        self.erase(writer)?;
        Ok(value)
    }

    fn commit<T, E>(
        &self,
        writer: &mut Writer,
        filled: &mut Vec<Slot>,
        work: impl FnOnce(&mut Batch) -> std::result::Result<T, E>,
    ) -> Result<std::result::Result<T, E>> {
        let mut transaction = self.with_database(|database| Ok(database.begin_write()?))?;
        transaction.set_quick_repair(true);
        let mut batch = Batch::new(Reader { store: self, tables: Tables::write(&transaction)? })?;
        if !batch.tables.doomed.is_empty()? {
            batch.reader.tables.doomed.retain(|_, _| false)?;
        }
        let value = work(&mut batch);
        *filled = std::mem::take(&mut batch.filled);
        if value.is_ok() {
            batch.finish()?;
            writer.builds.spoil(&batch.touched);
            drop(batch);
            if !filled.is_empty() {
                self.slots.sync()?;
            }
            writer.is_erased = false;
            transaction.commit()?;
        }
        Ok(value)
    }

    fn erase(&self, writer: &mut Writer) -> Result<()> {
        if writer.is_erased {
            return Ok(());
        }
        let snapshot = self.snapshot()?;
        let doomed = snapshot.tables.doomed.range(..)?.map(|row| Ok(row?.0.value()));
        let doomed = doomed.collect::<Result<Vec<_>>>()?;
        if !doomed.is_empty() {
            self.slots.erase(&doomed)?;
            snapshot.remove_unlisted_files(&writer.builds)?;
        }
        writer.is_erased = true;
        Ok(())
    }

    /// Erases those of `slots` that nothing refers to. The caller holds the writer's lock.
    pub(crate) fn erase_unused(&self, slots: Vec<Slot>) -> Result<()> {
        let snapshot = self.snapshot()?;
        let indexed = Vec::from_iter(snapshot.segment_list()?.iter().map(|segment| segment.slot));
        let mut unused = Vec::new();
        for slot in slots {
            if !indexed.contains(&slot) && snapshot.tables.blobs.get(slot)?.is_none() {
                unused.push(slot);
            }
        }
        if unused.is_empty() { Ok(()) } else { self.slots.erase(&unused) }
    }

    /// Erases the keys that writes cut short by a crash have left behind.
    pub fn sweep(&self) -> Result<()> {
        let _writer = self.writer.lock();
        let mut slots = self.slots.used()?;
        slots.sort_unstable();
        self.erase_unused(slots)
    }

    /// A time that all committed events are at or before, and all events to come are after.
    pub fn mark(&self) -> Micros {
        let mut clock = self.clock.lock();
        clock.settled.unwrap_or_else(|| {
            clock.last = clock.last.max(now());
            clock.last
        })
    }

    /// Never steps back, even where the system's clock does.
    pub(crate) fn stamp(&self) -> Micros {
        let mut clock = self.clock.lock();
        clock.last = now().max(clock.last + 1);
        clock.last
    }
}

pub fn now() -> Micros {
    jiff::Timestamp::now().as_microsecond()
}

fn open_database(file: &File) -> Result<Database> {
    let database = Database::builder().set_cache_size(CACHE_SIZE).create_with_backend(Lent(file.clone()))?;
    if database.begin_read()?.list_tables()?.next().is_none() {
        let transaction = database.begin_write()?;
        Tables::write(&transaction)?;
        transaction.commit()?;
    }
    Ok(database)
}
