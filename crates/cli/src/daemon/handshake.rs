//! The one line by which a daemon tells its starter how the start went.

use std::fmt;

use cliplog_api::environment;

use crate::terminal;

/// Set for a daemon whose starter waits for the line.
pub const VARIABLE: &str = "CLIPLOG_REPORT_START";
const READY: &str = "ready";
const RIVAL: &str = "rival";
const FAILED: &str = "failed ";

pub enum Report {
    Ready,
    /// Another daemon has the socket.
    Rival,
    Failed(String),
}

/// The error of a daemon that finds another running.
#[derive(Debug)]
pub struct Rival;

impl fmt::Display for Rival {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a daemon is running already; see `cliplog status`")
    }
}

impl std::error::Error for Rival {}

impl Report {
    pub fn of(error: &anyhow::Error) -> Self {
        if error.is::<Rival>() { Self::Rival } else { Self::Failed(format!("{error:#}")) }
    }

    /// `None` for a daemon that ended without a word.
    pub fn parse(line: &str) -> Option<Self> {
        match line {
            READY => Some(Self::Ready),
            RIVAL => Some(Self::Rival),
            _ => Some(Self::Failed(line.strip_prefix(FAILED)?.to_owned())),
        }
    }

    /// The starter may have gone, which is no fault.
    pub fn send(&self) {
        if environment::text(VARIABLE).is_none() {
            return;
        }
        drop(match self {
            Self::Ready => terminal::print(READY),
            Self::Rival => terminal::print(RIVAL),
            Self::Failed(why) => terminal::print(format_args!("{FAILED}{why}")),
        });
    }
}
