//! Why a model cannot be installed or used.

use std::io;
use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is missing", .0.display())]
    Missing(PathBuf),
    #[error("{} has changed since it was installed", .0.display())]
    Changed(PathBuf),
    #[error("{file} cannot be used: {problem}")]
    Unusable { file: &'static str, problem: String },
    #[error("{}: {error}", .path.display())]
    File { path: PathBuf, error: io::Error },
    #[error("{address} cannot be downloaded: {problem}")]
    Unreachable { address: String, problem: String },
    #[error("the download of {address} broke off after {received} of {size} bytes")]
    BrokenOff { address: String, received: u64, size: u64 },
    #[error("{address} is not the file that was expected, since its hash differs")]
    WrongDownload { address: String },
    #[error("another `cliplog model` command is running")]
    Busy,
}

impl Error {
    pub(crate) fn unusable(file: &'static str, problem: impl ToString) -> Self {
        Self::Unusable { file, problem: problem.to_string() }
    }

    pub(crate) fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |error| match error.kind() {
            io::ErrorKind::NotFound => Self::Missing(path.into()),
            _ => Self::File { path: path.into(), error },
        }
    }
}
