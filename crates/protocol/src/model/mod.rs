//! What callers send and get. Every transport serialises these same types.

mod choosing;
mod clipboard;
mod erasing;
mod history;
mod rules;
mod sync;

mod status;
mod variables;
mod window;

pub use choosing::*;
pub use clipboard::*;
pub use erasing::*;
pub use history::*;
pub use rules::*;
pub use status::*;
pub use sync::*;
pub use variables::*;
pub use window::*;

/// An entry's small number, which is never reused.
pub type EntryId = u64;

/// Flags are left out where they are not set, which saves a model tokens.
fn is_false(flag: &bool) -> bool {
    !flag
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
