//! The `cliplog` program: the daemon, and the commands that are its clients.

mod arguments;
mod commands;
mod daemon;
mod home;
mod importers;
mod launch;
mod link;
mod mcp;
mod picker;
mod stdio;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::Parser;
use cliplog_service::Reason;

/// A command ran, and found nothing.
#[derive(Debug)]
struct NothingFound;

impl std::fmt::Display for NothingFound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("nothing found")
    }
}

impl std::error::Error for NothingFound {}

fn main() -> ExitCode {
    let Err(error) = commands::run(arguments::Cli::parse()) else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if error.is::<NothingFound>() {
        return ExitCode::from(1);
    }
    terminal::tell(format_args!("{error:#}"));
    match error.downcast_ref::<cliplog_service::Error>().map(|error| error.reason) {
        Some(Reason::NotFound | Reason::FormatUnavailable) => ExitCode::from(1),
        _ => ExitCode::from(2),
    }
}
