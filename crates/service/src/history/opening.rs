//! Opening the history, on disk or in memory.

use std::fs::File;
use std::io;
use std::sync::Arc;

use cliplog_protocol::{Error, Folders, Result};
use cliplog_store::disk::{self, Disk};
use cliplog_store::{MasterKey, Opening, Store};

use super::state::History;
use crate::settings::{ConfigFile, keys};

impl History {
    /// Migrates an older store. The file that it returns keeps other daemons out while it is open.
    pub fn open(folders: &Folders, config: ConfigFile, opening: Opening) -> Result<(Self, File)> {
        let lock = lock_data(folders).map_err(|error| {
            Error::storage(format_args!("cannot use {}: {error}", folders.data.display()))
        })?;
        let disk = disk::Folder(folders.data.clone());
        let master = keys::load_or_create(folders, Store::exists(&disk)?)?;
        Ok((Self::open_on(Arc::new(disk), &master, config, opening)?, lock))
    }

    pub fn in_memory(config: ConfigFile, opening: Opening) -> Result<Self> {
        Self::open_on(Arc::new(disk::Memory::default()), &MasterKey::generate(), config, opening)
    }

    fn open_on(
        disk: Arc<dyn Disk>,
        master: &MasterKey,
        config: ConfigFile,
        opening: Opening,
    ) -> Result<Self> {
        let history = Self::over(Store::open_with(disk, master, opening)?, master, config)?;
        // A full disk must not keep the history shut. The next start tries again.
        if let Err(error) = history.trace_variables() {
            tracing::warn!("the entries behind the variables cannot be noted: {error}");
        }
        Ok(history)
    }
}

fn lock_data(folders: &Folders) -> io::Result<File> {
    Folders::make_private(&folders.data)?;
    folders.remember()?;
    let lock = Folders::private_file().open(folders.data.join("lock"))?;
    lock.try_lock().map_err(|_| io::Error::other("another daemon has it open"))?;
    Ok(lock)
}
