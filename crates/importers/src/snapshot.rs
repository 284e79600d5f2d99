//! A private copy of a SQLite database as it was at one moment. SQLite itself would write beside the source.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

use cliplog_protocol::Folders;
use rusqlite::{Connection, ErrorCode};
use tempfile::TempDir;

use crate::host::Host;
use crate::locks::{blocks_readers, is_lock_error, lock_for_reading};
use crate::places::with_suffix;

const MAGIC: &[u8] = b"SQLite format 3\0";
const HEADER_SIZE: u64 = 100;
const PAGE_SIZE_AT: usize = 16;
const READ_VERSION_AT: usize = 19;
const VERSION_WITH_LOG: u8 = 2;
const LOG_HEADER_SIZE: u64 = 32;
const LOG: &str = "-wal";
const JOURNAL: &str = "-journal";
/// These leave the writer free. Later ones hold it up while they copy.
const FREE_ATTEMPTS: usize = 2;
const LOCK_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_DELAY: Duration = Duration::from_millis(20);

pub enum Problem {
    NotDatabase,
    Truncated,
    Locked,
    Changing,
    Reading(io::Error),
    /// In this folder.
    Copying(PathBuf, io::Error),
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        if is_lock_error(&error) { Self::Locked } else { Self::Reading(error) }
    }
}

/// It is removed when this is dropped, and on an interrupt.
pub struct Snapshot(TempDir);

impl Snapshot {
    pub fn take(host: &dyn Host, source: &Path) -> Result<Self, Problem> {
        // The log lies beside the real file.
        let source = if source.is_symlink() { fs::canonicalize(source)? } else { source.to_owned() };
        let snapshot = Self::empty(host).map_err(copy_error)?;
        let deadline = Instant::now() + LOCK_TIMEOUT;
        let mut attempts = 0;
        loop {
            let holds_writer = attempts >= FREE_ATTEMPTS;
            let has_time = !holds_writer || Instant::now() < deadline;
            match snapshot.fill(&source, holds_writer) {
                Err(Problem::Locked | Problem::Changing) if has_time => thread::sleep(RETRY_DELAY),
                outcome => return outcome.map(|()| snapshot),
            }
            attempts += 1;
        }
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("copy")
    }

    fn empty(host: &dyn Host) -> io::Result<Self> {
        let folder = TempDir::with_prefix("cliplog-import-")?;
        Folders::make_private(folder.path())?;
        let snapshot = Self(folder);
        let (folder, copy) = (snapshot.0.path().to_owned(), snapshot.path());
        host.on_interrupt(Box::new(move || remove(&folder, &copy)))?;
        Ok(snapshot)
    }

    fn fill(&self, source: &Path, holds_writer: bool) -> Result<(), Problem> {
        // It stays open to the end, since closing it would release this process's locks on Unix.
        let file = File::open(source)?;
        let has_log = State::of(&file, source)?.has_log()?;
        let lock = wait_for_commit(&file, source, has_log)?;
        let before = State::of(&file, source)?;
        // A crash leaves a journal, with which SQLite mends the copy.
        let may_have_crashed = !has_log && lock.is_none();
        let held = lock.filter(|_| holds_writer);

        // The log comes second, so that it has every page that was moved to the database meanwhile.
        self.copy(Some(&file), "")?;
        self.copy(open_beside(source, LOG)?.as_ref(), LOG)?;
        let journal = if may_have_crashed { open_beside(source, JOURNAL)? } else { None };
        self.copy(journal.as_ref(), JOURNAL)?;

        let _lock = if held.is_some() { held } else { wait_for_commit(&file, source, has_log)? };
        let after = State::of(&file, source)?;
        if before == after && before.ends_within_a_page() && journal.is_none() {
            return Err(Problem::Truncated);
        }
        // Until a log starts anew, which changes its header, it only grows.
        let has_same_log = !before.log_header.is_empty() && before.log_header == after.log_header;
        if before == after || has_same_log { Ok(()) } else { Err(Problem::Changing) }
    }

    /// Without a source it leaves an empty file, which SQLite takes for none.
    fn copy(&self, source: Option<&File>, suffix: &str) -> Result<(), Problem> {
        let path = with_suffix(&self.path(), suffix);
        let mut copy = Folders::private_file().truncate(true).open(path).map_err(copy_error)?;
        if let Some(mut source) = source {
            source.rewind()?;
            // A busy log would otherwise have no end.
            let length = source.metadata()?.len();
            io::copy(&mut source.take(length), &mut copy).map_err(copy_error)?;
        }
        Ok(())
    }
}

fn copy_error(error: io::Error) -> Problem {
    if is_lock_error(&error) { Problem::Locked } else { Problem::Copying(env::temp_dir(), error) }
}

/// Gives a reader's lock, where one can be had without a trace.
fn wait_for_commit(file: &File, source: &Path, has_log: bool) -> Result<Option<Connection>, Problem> {
    if has_log {
        return if blocks_readers(file) { Err(Problem::Locked) } else { Ok(None) };
    }
    match lock_for_reading(source) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => Err(Problem::Locked),
        // Any other fault shows in the copy too.
        outcome => Ok(outcome.ok()),
    }
}

/// What a commit changes.
#[derive(PartialEq)]
struct State {
    header: Vec<u8>,
    length: u64,
    written_at: SystemTime,
    log_header: Vec<u8>,
}

impl State {
    fn of(file: &File, source: &Path) -> io::Result<Self> {
        let metadata = file.metadata()?;
        let log = open_beside(source, LOG)?;
        Ok(Self {
            header: start_of(file, HEADER_SIZE)?,
            length: metadata.len(),
            written_at: metadata.modified()?,
            log_header: log.map_or(Ok(Vec::new()), |log| start_of(&log, LOG_HEADER_SIZE))?,
        })
    }

    fn has_log(&self) -> Result<bool, Problem> {
        if !self.header.starts_with(MAGIC) {
            return Err(Problem::NotDatabase);
        }
        let read_version = *self.header.get(READ_VERSION_AT).ok_or(Problem::Truncated)?;
        Ok(read_version == VERSION_WITH_LOG || !self.log_header.is_empty())
    }

    /// SQLite would fill the rest with zeros, and find no fault.
    fn ends_within_a_page(&self) -> bool {
        let page_size = match self.header.get(PAGE_SIZE_AT..PAGE_SIZE_AT + 2) {
            Some([0, 1]) => 1 << 16,
            Some(&[high, low]) => u64::from(u16::from_be_bytes([high, low])),
            _ => return true,
        };
        !self.length.is_multiple_of(page_size)
    }
}

fn start_of(mut file: &File, length: u64) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.rewind()?;
    file.take(length).read_to_end(&mut start)?;
    Ok(start)
}

fn open_beside(source: &Path, suffix: &str) -> io::Result<Option<File>> {
    match File::open(with_suffix(source, suffix)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// For when the copy may still be open.
fn remove(folder: &Path, copy: &Path) {
    // Windows does not remove an open file, but lets it be emptied.
    if fs::remove_dir_all(folder).is_err() {
        drop(File::create(with_suffix(copy, LOG)));
        drop(File::create(copy));
    }
}
