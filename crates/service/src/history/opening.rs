//! Opening the history, on disk or in memory.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::sync::Arc;

use cliplog_protocol::{Error, Folders, Result, without_panic};
use cliplog_store::disk;
use cliplog_store::{MasterKey, Opening, Store};

use super::state::History;
use super::strikes::Strikes;
use crate::settings::{ConfigFile, keys};

impl History {
    /// Migrates an older store. The file that it returns keeps other daemons out while it is open.
    pub fn open(folders: &Folders, config: ConfigFile, opening: Opening) -> Result<(Self, File)> {
        let lock = lock_data(folders).map_err(|error| {
            Error::storage(format_args!("cannot use {}: {error}", folders.data.display()))
        })?;
        let disk = disk::Folder(folders.data.clone());
        let master = keys::load_or_create(folders, Store::exists(&disk)?)?;
        let store = Store::open_with(Arc::new(disk), &master, opening)
            .map_err(|error| if error.is_damage() { damaged(folders, error) } else { error.into() })?;
        let strikes = Strikes::load(Some(folders.data.join("strikes")));
        let history = without_panic(|| Self::new(store, &master, config, strikes));
        let history = history.map_err(|error| damaged(folders, error.message.trim_end_matches('.')))?;
        // A full disk must not keep the history shut. The next start tries again.
        if let Err(error) = without_panic(|| history.trace_variables()) {
            tracing::warn!("the entries behind the variables cannot be noted: {error}");
        }
        Ok((history, lock))
    }

    pub fn in_memory(config: ConfigFile, opening: Opening) -> Result<Self> {
        let master = MasterKey::generate();
        let store = Store::open_with(Arc::new(disk::Memory::default()), &master, opening)?;
        Self::new(store, &master, config, Strikes::load(None))
    }
}

fn damaged(folders: &Folders, problem: impl Display) -> Error {
    let hint = "Run `cliplog rescue --output FILE` to save all that can be read, or restore a backup.";
    Error::storage(format_args!("the history in {} is damaged ({problem})", folders.data.display()))
        .with_hint(hint)
}

fn lock_data(folders: &Folders) -> io::Result<File> {
    Folders::make_private(&folders.data)?;
    folders.remember()?;
    let lock = Folders::private_file().open(folders.data.join("lock"))?;
    lock.try_lock().map_err(|_| io::Error::other("another daemon has it open"))?;
    Ok(lock)
}
