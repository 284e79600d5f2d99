//! Getting tool calls to the daemon. It speaks to the guest socket, and to no other.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use cliplog_protocol::guest::ToolCall;
use cliplog_protocol::{Error, Folders, GuestClient, Reason, Result, Session, Stuck};
use serde_json::Value;

use crate::daemon::{launch, takeover};
use crate::program;

const IDLE_CONNECTIONS: usize = 4;

pub struct Relay {
    target: Target,
    idle: Mutex<Vec<GuestClient>>,
}

enum Target {
    /// A socket that was mounted or forwarded. Its daemon is not ours to start.
    Given(PathBuf),
    Own {
        folders: Folders,
        /// The stop note as it was at the last contact. It is locked while a daemon is being started.
        known_stop: Mutex<Option<Vec<u8>>>,
        had_contact: AtomicBool,
    },
}

impl Relay {
    pub fn new(socket: Option<PathBuf>) -> std::io::Result<Self> {
        let target = match socket {
            Some(path) => Target::Given(path),
            None => {
                let folders = Folders::find()?;
                let known_stop = Mutex::new(fs::read(launch::stop_note(&folders)).ok());
                Target::Own { folders, known_stop, had_contact: AtomicBool::new(false) }
            }
        };
        Ok(Self { target, idle: Mutex::default() })
    }

    pub fn connect(&self) -> Result<GuestClient> {
        match &self.target {
            Target::Given(path) => GuestClient::connect(path).map_err(|error| {
                let hint = "Ask the user to run `cliplog start`, and to check the path against `cliplog api socket`.";
                Error::unavailable(format_args!("{}: {error}", path.display())).with_hint(hint)
            }),
            Target::Own { folders, known_stop, had_contact } => {
                let client = connect_to_own(folders, known_stop, had_contact.load(Ordering::Relaxed))?;
                had_contact.store(true, Ordering::Relaxed);
                Ok(client)
            }
        }
    }

    pub fn call(&self, call: ToolCall, is_cancelled: &dyn Fn() -> bool) -> Result<Value> {
        let mut may_retry = call.only_reads();
        loop {
            let mut client = self.take_idle().map_or_else(|| self.connect(), Ok)?;
            match client.call(&call, is_cancelled) {
                Ok(answer) => {
                    self.keep_idle(client);
                    return answer;
                }
                Err(_) if is_cancelled() => {
                    return Err(Error::new(Reason::Busy, "The call was cancelled.", ""));
                }
                Err(error) if Stuck::behind(&error).is_some() => return Err(Error::unavailable(error)),
                Err(_) if may_retry => may_retry = false,
                Err(_) => return Err(Error::unavailable("the daemon ended during the call")),
            }
        }
    }

    fn take_idle(&self) -> Option<GuestClient> {
        let mut idle = self.idle.lock().ok()?;
        std::iter::from_fn(|| idle.pop()).find(GuestClient::is_open)
    }

    fn keep_idle(&self, client: GuestClient) {
        if let Ok(mut idle) = self.idle.lock()
            && idle.len() < IDLE_CONNECTIONS
        {
            idle.push(client);
        }
    }
}

/// Starts the daemon where none runs, unless the user has stopped it since the last contact.
fn connect_to_own(
    folders: &Folders,
    known_stop: &Mutex<Option<Vec<u8>>>,
    had_contact: bool,
) -> Result<GuestClient> {
    let connect = || GuestClient::connect_to_own(folders);
    let read_stop = || fs::read(launch::stop_note(folders)).ok();
    let stop_before = read_stop();
    // Tried before the lock, so that calls to a daemon that is stuck do not wait in turn.
    let first_try = connect();
    let mut known_stop = known_stop.lock().unwrap_or_else(PoisonError::into_inner);
    // `uninstall --history` leaves no folder for a stop note.
    let is_uninstalled = had_contact && !folders.state.exists();
    let mut client = match first_try {
        Ok(client) => client,
        Err(error) if Stuck::behind(&error).is_some() => return Err(Error::unavailable(error)),
        Err(_) if read_stop() == *known_stop && !is_uninstalled => launch::connect_or_start(folders, connect)
            .map_err(|error| Error::unavailable(format_args!("{error:#}")))?,
        Err(_) => {
            let hint = "Ask the user to run `cliplog start`.";
            return Err(Error::unavailable("cliplog was stopped").with_hint(hint));
        }
    };
    if takeover::is_due(folders, &client.daemon.version) {
        if let Err(error) = launch::replace_older(folders) {
            tracing::warn!("{error:#}");
        }
        client = connect().map_err(Error::unavailable)?;
    }
    *known_stop = stop_before;
    drop(known_stop);
    if client.daemon.needs_session
        && Session::to_offer().names_a_display()
        && let Err(error) = offer_display(folders)
    {
        tracing::warn!("the daemon was not told of this display: {error}");
    }
    Ok(client)
}

/// Any command of the owner's offers its display, which a guest's socket cannot.
fn offer_display(folders: &Folders) -> anyhow::Result<()> {
    let mut status = Command::new(program::path_to_run(folders)?);
    status.arg("status").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    Ok(())
}
