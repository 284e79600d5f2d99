//! Starting and stopping.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};

use cliplog_desktop::{Backend, Session};
use cliplog_store::disk::{self, Disk};
use cliplog_store::{MasterKey, Store};
use ring::hmac;

use crate::capture::{self, Board};
use crate::config::ConfigFile;
use crate::engine::Engine;
use crate::preferences::Preferences;
use crate::rules::Book;
use crate::{Caller, Error, Folders, Guests, Owner, Reason, Result, keys, recognition, recorder, upkeep};

pub struct Options {
    pub folders: Folders,
    /// Keeps the history in memory only.
    pub ephemeral: bool,
    pub backend: Option<Backend>,
    pub session: Session,
}

pub struct Service {
    engine: Arc<Engine>,
    recorder: JoinHandle<()>,
    recognition: JoinHandle<()>,
    _lock: Option<File>,
}

impl Service {
    /// Returns once it records, or has found that it cannot; status then says why.
    pub fn start(options: Options) -> Result<Self> {
        crate::allocator::fix_thresholds();
        let Options { folders, ephemeral, backend, session } = options;
        let config = ConfigFile::open(folders.config_file()).map_err(|problem| {
            Error::new(Reason::InvalidArguments, format!("{problem}."), "Correct the file.")
        })?;
        let (disk, master, lock): (Arc<dyn Disk>, _, _) = if ephemeral {
            (Arc::new(disk::Memory::default()), MasterKey::generate(), None)
        } else {
            let (lock, disk) = (lock_data(&folders)?, disk::Folder(folders.data.clone()));
            let master = keys::load_or_create(&folders, Store::exists(&disk)?)?;
            (Arc::new(disk), master, Some(lock))
        };
        let store = Store::open(disk, &master)?;
        let snapshot = store.snapshot()?;
        let (preferences, book) = (Preferences::load(&snapshot)?, Book::load(&snapshot, &Book::default())?);
        drop(snapshot);
        let (board, signals) = Board::new(backend, session, !folders.is_isolated);
        let engine = Arc::new(Engine {
            store,
            data_folder: (!ephemeral).then(|| folders.data.clone()),
            id_key: hmac::Key::new(hmac::HMAC_SHA256, &master.derive("cliplog 1 representation id")),
            config,
            preferences: preferences.into(),
            book: Arc::new(book).into(),
            board,
            recorder: Default::default(),
            notifier: Default::default(),
            fingerprints: Default::default(),
            reads: Default::default(),
            skipped: Default::default(),
            changes: Default::default(),
            chores: Default::default(),
            waiting_calls: Default::default(),
            stopping: Default::default(),
        });
        let recorder = spawn("recorder", &engine, recorder::run)?;
        let recognition = spawn("recognition", &engine, recognition::run)?;
        spawn("upkeep", &engine, upkeep::run)?;
        engine.board.connect();
        spawn("capture", &engine, move |engine| capture::run(engine, &signals))?;
        Ok(Self { engine, recorder, recognition, _lock: lock })
    }

    pub fn owner(&self) -> Owner {
        Owner(Caller { engine: self.engine.clone(), guest: None })
    }

    pub fn guests(&self) -> Guests {
        Guests(self.engine.clone())
    }

    /// Makes every copy that was taken durable. An index build is not waited for, as it is disposable.
    pub fn stop(self) {
        self.engine.settle();
        self.engine.stopping.store(true, Ordering::Relaxed);
        self.engine.recorder.close();
        self.engine.announce();
        if self.recorder.join().and(self.recognition.join()).is_err() {
            tracing::error!("a thread had failed");
        }
        self.engine.flush_reads();
    }
}

fn lock_data(folders: &Folders) -> Result<File> {
    let failed = |error| Error::storage(format_args!("cannot use {}: {error}", folders.data.display()));
    Folders::make_private(&folders.data).and_then(|()| folders.remember()).map_err(failed)?;
    let lock = Folders::private_file().open(folders.data.join("lock")).map_err(failed)?;
    lock.try_lock().map_err(|_| failed(std::io::Error::other("another daemon has it open")))?;
    Ok(lock)
}

fn spawn(
    name: &str,
    engine: &Arc<Engine>,
    work: impl FnOnce(&Engine) + Send + 'static,
) -> Result<JoinHandle<()>> {
    let engine = engine.clone();
    thread::Builder::new().name(name.into()).spawn(move || work(&engine)).map_err(Error::storage)
}
