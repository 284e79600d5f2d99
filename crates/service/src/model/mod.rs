//! What callers send and get. Every door serialises these same types.

mod clipboard;
mod history;
mod rules;
mod status;
mod variables;

pub use clipboard::*;
pub use cliplog_store::EntryId;
pub use history::*;
pub use rules::*;
pub use status::*;
pub use variables::*;

/// Flags are left out where they are not set, which saves a model tokens.
fn is_false(flag: &bool) -> bool {
    !flag
}
