//! The exit status: 0 done, 1 nothing found, 2 error.

use std::process::ExitCode;
use std::{fmt, io};

use cliplog_protocol::Reason;

/// A command ran, and found nothing.
#[derive(Debug)]
pub struct NothingFound;

impl fmt::Display for NothingFound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("nothing found")
    }
}

impl std::error::Error for NothingFound {}

/// Why the daemon refused, where it did.
pub fn reason_of(error: &anyhow::Error) -> Option<Reason> {
    error.downcast_ref::<cliplog_protocol::Error>().map(|error| error.reason)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub fn needs_telling(error: &anyhow::Error) -> bool {
    !is_closed_pipe(error) && !error.is::<NothingFound>()
}

pub fn status_of(error: &anyhow::Error) -> ExitCode {
    let is_missing = matches!(reason_of(error), Some(Reason::NotFound | Reason::FormatUnavailable));
    if is_closed_pipe(error) {
        ExitCode::SUCCESS
    } else if is_missing || error.is::<NothingFound>() {
        ExitCode::from(1)
    } else {
        ExitCode::from(2)
    }
}
