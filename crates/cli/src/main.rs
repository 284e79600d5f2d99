//! The `cliplog` program: the daemon, and the commands that are its clients.
//!
//! Each module uses only those declared above it.

mod arguments;

mod exit;

mod home;

mod files;

mod program;

mod assistants;

#[cfg(windows)]
mod shortcut;

mod login;

mod logging;

mod signals;

mod terminal;

mod osc52;

mod daemon;

mod client;

#[cfg(feature = "model")]
mod model;

#[cfg(not(feature = "model"))]
mod no_model;

mod mcp;

mod picker;

#[cfg(feature = "window")]
mod window;

#[cfg(not(feature = "window"))]
mod no_window;

mod commands;

use std::process::ExitCode;

use clap::Parser;
#[cfg(not(feature = "model"))]
use no_model as model;
#[cfg(not(feature = "window"))]
use no_window as window;

fn main() -> ExitCode {
    // It is noted now, as an upgrade may replace the file later.
    drop(program::own_path());
    let Err(error) = commands::run(arguments::Cli::parse()) else { return ExitCode::SUCCESS };
    if exit::needs_telling(&error) {
        terminal::tell(format_args!("{error:#}"));
    }
    exit::status_of(&error)
}
