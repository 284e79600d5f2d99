//! Adding cliplog to an assistant's settings or taking it out, and leaving the rest of the file as it is.

mod entry;

mod json;

mod toml;

mod settings;

pub use entry::Removal;
pub use settings::{Connection, disconnect};
