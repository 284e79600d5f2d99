//! The `cliplog` program: the daemon, and the commands that are its clients.
//!
//! Each module uses only those declared above it.

mod arguments;

mod exit;

mod home;

mod logging;

mod signals;

mod terminal;

mod importers;

mod daemon;

mod client;

mod mcp;

mod picker;

mod commands;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let Err(error) = commands::run(arguments::Cli::parse()) else { return ExitCode::SUCCESS };
    if exit::needs_telling(&error) {
        terminal::tell(format_args!("{error:#}"));
    }
    exit::status_of(&error)
}
