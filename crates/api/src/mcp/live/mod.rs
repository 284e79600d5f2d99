//! The tools that read and write the clipboard itself.

mod errors;

mod slice;

mod read;

mod write;

pub(super) use read::{Read, fit};
pub use slice::Slice;
pub(crate) use write::Write;
