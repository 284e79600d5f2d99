use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the history has format version {0}, which is newer than this cliplog reads; upgrade cliplog")]
    NewerFormat(u32),
    #[error("the master key is not the one that this history was sealed with")]
    WrongKey,
    #[error("the data folder lacks its file `{0}`; restore the folder from a backup, or move it away")]
    MissingFile(&'static str),
    #[error("stored data is damaged ({0})")]
    Damaged(&'static str),
    #[error("there is no such entry")]
    NoSuchEntry,
    #[error("the disk is full")]
    DiskFull,
    #[error("{0}")]
    Io(io::Error),
    #[error("the database failed: {0}")]
    Database(Box<redb::Error>),
}

impl Error {
    /// Whether the files hold something that they should not.
    pub fn is_damage(&self) -> bool {
        match self {
            Self::Damaged(_) => true,
            Self::Database(error) => matches!(**error, redb::Error::Corrupted(_)),
            Self::Io(error) => {
                matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof)
            }
            _ => false,
        }
    }

    /// Whether redb refuses all further work until it is opened again.
    pub(crate) fn needs_reopening(&self) -> bool {
        matches!(self, Self::DiskFull | Self::Io(_) | Self::Database(_))
    }
}

/// redb panics on some damaged pages, where it should fail.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::Damaged("a page of the database")))
}

#[cfg(feature = "protocol")]
impl From<Error> for cliplog_protocol::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::NoSuchEntry => Self::no_name("entry"),
            Error::DiskFull => Self::disk_full(),
            Error::Database(error)
                if matches!(*error, redb::Error::DatabaseClosed | redb::Error::PreviousIo) =>
            {
                Self::interrupted()
            }
            _ if error.is_damage() => Self::damaged(error),
            _ => Self::storage(error),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        if matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge) {
            Self::DiskFull
        } else {
            Self::Io(error)
        }
    }
}

impl From<postcard::Error> for Error {
    fn from(_: postcard::Error) -> Self {
        Self::Damaged("a record does not decode")
    }
}

// tantivy's own messages can quote terms, which are copied text.
impl From<tantivy::TantivyError> for Error {
    fn from(_: tantivy::TantivyError) -> Self {
        Self::Damaged("a part of the index")
    }
}

impl From<redb::BackendError> for Error {
    fn from(error: redb::BackendError) -> Self {
        match error {
            redb::BackendError::Io(error) => error.into(),
            other => Self::Io(io::Error::other(other.to_string())),
        }
    }
}

macro_rules! from_redb {
    ($($name:ident),*) => {$(
        impl From<redb::$name> for Error {
            fn from(error: redb::$name) -> Self {
                match redb::Error::from(error) {
                    redb::Error::Io(error) => error.into(),
                    other => Self::Database(Box::new(other)),
                }
            }
        }
    )*};
}
from_redb!(StorageError, TableError, TransactionError, CommitError, DatabaseError);
