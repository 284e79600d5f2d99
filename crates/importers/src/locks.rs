//! The locks of a SQLite database that another program has open.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

const BUSY_TIMEOUT: Duration = Duration::from_millis(500);

/// Keeps writers from committing until it is dropped. On a database with a write-ahead log it would write
/// to the `-shm` file, so it is not for those.
pub fn lock_for_reading(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch("BEGIN")?;
    connection.query_row("PRAGMA schema_version", [], |_| Ok(()))?;
    Ok(connection)
}

/// Asks, and takes no lock.
#[cfg(unix)]
pub fn blocks_readers(file: &File) -> bool {
    use rustix::process::{Flock, FlockType, fcntl_getlk};
    // The bytes that SQLite's readers lock.
    let wanted = Flock { start: (1 << 30) + 2, length: 510, ..Flock::from(FlockType::ReadLock) };
    matches!(fcntl_getlk(file, &wanted), Ok(Some(_)))
}

/// Windows cannot be asked without taking the lock.
#[cfg(not(unix))]
pub fn blocks_readers(_: &File) -> bool {
    false
}

/// Windows refuses to open or read what another program holds.
pub fn is_lock_error(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows) && matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION))
}
