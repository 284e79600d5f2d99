//! Where the master key is kept: a private file, or the system's keyring.

mod keyring;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use cliplog_protocol::{Error, Folders, Reason, Result};
use cliplog_store::MasterKey;

pub enum Place {
    File(PathBuf),
    /// Holds the name of the keyring's item.
    Keyring(String),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Keyring(item) => write!(f, "the system keyring (service cliplog, account {item})"),
        }
    }
}

fn key_file(folders: &Folders) -> PathBuf {
    folders.state.join("master.key")
}

fn pointer_file(folders: &Folders) -> PathBuf {
    folders.state.join("master.keyring")
}

/// A key file wins over the keyring, so that an interrupted move and a restored backup both work.
pub fn place(folders: &Folders) -> Place {
    match fs::read_to_string(pointer_file(folders)) {
        Ok(item) if !key_file(folders).exists() => Place::Keyring(item.trim().to_owned()),
        _ => Place::File(key_file(folders)),
    }
}

pub(crate) fn is_missing(folders: &Folders) -> bool {
    matches!(place(folders), Place::File(path) if !path.exists())
}

/// Checks that the key can be had now.
pub fn check(folders: &Folders) -> Result<()> {
    load(folders).map(drop)
}

pub(crate) fn load(folders: &Folders) -> Result<MasterKey> {
    let place = place(folders);
    let digits = match &place {
        Place::Keyring(item) => keyring::get(item).map_err(keyring_error)?,
        Place::File(path) => fs::read_to_string(path).map_err(|error| key_error(&place, error))?,
    };
    MasterKey::from_hex(&digits).ok_or_else(|| key_error(&place, "expected 64 hexadecimal digits"))
}

/// A key is made only where there is neither a key nor a history.
pub(crate) fn load_or_create(folders: &Folders, has_history: bool) -> Result<MasterKey> {
    if let Place::File(path) = place(folders)
        && !has_history
        && !path.exists()
    {
        write_durably(&path, &MasterKey::generate().to_hex())?;
    }
    load(folders)
}

pub fn move_to_keyring(folders: &Folders) -> Result<()> {
    let key = load(folders)?;
    let Place::File(path) = place(folders) else { return Ok(()) };
    let item = hex::encode(&key.derive("cliplog 1 keyring item")[..8]);
    keyring::set(&item, key.to_hex()).map_err(keyring_error)?;
    if keyring::get(&item).map_err(keyring_error)? != key.to_hex() {
        return Err(keyring_error("it did not keep the key".into()));
    }
    write_durably(&pointer_file(folders), &item)?;
    shred(&path)
}

/// After this the history can never be read again.
pub fn destroy(folders: &Folders) -> Result<()> {
    match place(folders) {
        Place::File(path) if path.exists() => shred(&path),
        Place::File(_) => Ok(()),
        Place::Keyring(item) => keyring::remove(&item).map_err(keyring_error),
    }
}

fn shred(path: &Path) -> Result<()> {
    let overwrite = || {
        // Renamed first, so that a crash cannot leave a blank key in force.
        let old = path.with_extension("old");
        fs::rename(path, &old)?;
        let mut file = fs::OpenOptions::new().write(true).open(&old)?;
        file.write_all(&[0; 65])?;
        file.sync_all()?;
        fs::remove_file(old)
    };
    overwrite().map_err(|error| file_error(path, error))
}

pub fn move_to_file(folders: &Folders) -> Result<()> {
    let key = load(folders)?;
    let Place::Keyring(item) = place(folders) else { return Ok(()) };
    write_durably(&key_file(folders), &key.to_hex())?;
    fs::remove_file(pointer_file(folders)).map_err(|error| file_error(&pointer_file(folders), error))?;
    keyring::remove(&item).map_err(keyring_error)
}

fn write_durably(path: &Path, line: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let draft = path.with_extension("new");
        let mut file = Folders::private_file().truncate(true).open(&draft)?;
        writeln!(file, "{line}")?;
        file.sync_all()?;
        fs::rename(draft, path)?;
        #[cfg(unix)]
        fs::File::open(path.parent().unwrap_or(path))?.sync_all()?;
        Ok(())
    };
    write().map_err(|error| file_error(path, error))
}

fn file_error(path: &Path, error: io::Error) -> Error {
    Error::storage(format_args!("cannot write {}: {error}", path.display()))
}

fn key_error(place: &Place, problem: impl fmt::Display) -> Error {
    let message = format!("The master key cannot be read from {place}: {problem}.");
    let hint = "Restore it from a backup. To start an empty history instead, move the data folder away.";
    Error::new(Reason::StorageFailed, message, hint)
}

fn keyring_error(problem: String) -> Error {
    let message = format!("The system keyring cannot be used for the master key: {problem}.");
    Error::new(Reason::StorageFailed, message, "Unlock the keyring, then try again.")
}
