//! Where the store's files live: a folder, memory, or a test's unreliable disk.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use redb::backends::{FileBackend, InMemoryBackend};
pub use redb::{BackendError, StorageBackend};

pub(crate) const SLOT_FILE: &str = "slots";
pub const DATABASE_FILE: &str = "history.redb";

pub type File = Arc<dyn StorageBackend>;

/// A flat set of files. The caller sees to it that only one store uses it at a time.
pub trait Disk: Send + Sync {
    fn open(&self, name: &str) -> io::Result<File>;
    /// Makes an empty file whose name survives a power loss.
    fn create(&self, name: &str) -> io::Result<File>;
    fn remove(&self, name: &str) -> io::Result<()>;
    fn list(&self) -> io::Result<Vec<String>>;
}

/// The real disk: the files of one folder.
pub struct Folder(pub PathBuf);

impl Disk for Folder {
    fn open(&self, name: &str) -> io::Result<File> {
        Ok(Arc::new(FileBackend::new(OpenOptions::new().read(true).write(true).open(self.0.join(name))?)))
    }

    fn create(&self, name: &str) -> io::Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).write(true).create(true).truncate(true).open(self.0.join(name))?;
        #[cfg(unix)]
        fs::File::open(&self.0)?.sync_all()?;
        Ok(Arc::new(FileBackend::new(file)))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.0.join(name))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        fs::read_dir(&self.0)?.map(|file| Ok(file?.file_name().to_string_lossy().into_owned())).collect()
    }
}

/// Files that end with the process, for tests.
#[derive(Default)]
pub struct Memory(Mutex<HashMap<String, File>>);

impl Disk for Memory {
    fn open(&self, name: &str) -> io::Result<File> {
        self.0.lock().get(name).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn create(&self, name: &str) -> io::Result<File> {
        let file: File = Arc::new(InMemoryBackend::new());
        self.0.lock().insert(name.to_owned(), file.clone());
        Ok(file)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.0.lock().remove(name).map(drop).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.0.lock().keys().cloned().collect())
    }
}

/// Shares a file with redb, which wants to own one, and counts what redb reads and writes.
#[derive(Debug)]
pub(crate) struct CountingBackend {
    pub file: File,
    /// The bytes that have passed either way, all of which redb may have cached.
    pub traffic: Arc<AtomicUsize>,
}

impl StorageBackend for CountingBackend {
    fn len(&self) -> Result<u64, BackendError> {
        self.file.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.traffic.fetch_add(out.len(), Ordering::Relaxed);
        self.file.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.file.set_len(len)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        self.file.sync_data()
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.traffic.fetch_add(data.len(), Ordering::Relaxed);
        self.file.write(offset, data)
    }
}
