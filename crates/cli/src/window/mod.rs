//! `cliplog window`: reaching or starting the resident process, and what that needs of this program.

mod config;

mod setup;

mod process;

mod launch;

pub use launch::{finding, paste_next, run};
pub use process::{quit_all, replace_all_older};
