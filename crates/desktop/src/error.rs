//! Why a clipboard could not be read or written.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unavailable(String),
    #[error("the clipboard changed")]
    Changed,
    #[error("the application that owns the clipboard does not answer")]
    Silent,
    #[error("the application that owns the clipboard refused")]
    Refused,
    /// Holds the size, or as much of it as was seen.
    #[error("the value is over the size limit")]
    TooLarge(usize),
}

pub type Result<T> = std::result::Result<T, Error>;
