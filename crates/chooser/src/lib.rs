//! Choosing from the history: what the window and the terminal picker share. It draws nothing.
//!
//! A front end turns keys into [`Command`]s for a [`Chooser`], and shows what that then holds.
//! Each module uses only those declared above it.

pub mod text;

mod highlighted;

pub mod devices;

mod colour;

mod filters;

mod completion;

mod link;

mod fetching;

mod rows;

mod forgetting;

mod commands;

mod chooser;

mod erasing;

mod offering;

mod running;

pub use chooser::{Chooser, Notice};
pub use colour::colour_of;
pub use commands::{Command, Key, Menu};
pub use completion::Completion;
pub use fetching::{Tab, Wake};
pub use filters::Query;
pub use forgetting::UNDO_TIME;
pub use highlighted::Highlighted;
pub use link::{Link, Problem};
pub use rows::{Rows, shows_picture};
pub use running::{Choice, Next};
