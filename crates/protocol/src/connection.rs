//! One connection to the daemon, on which no wait is endless.
//!
//! A call may rightly take long. So while it waits, a second connection asks whether the daemon lives.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, fs};

use interprocess::local_socket::traits::{Stream as _, StreamCommon};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::address::{self, Stream};
use crate::error::Result;
use crate::folders::Folders;
use crate::frame;
use crate::guest::GuestRequest;

const TICK: Duration = Duration::from_millis(200);
const PROBE_INTERVAL: Duration = Duration::from_secs(1);
const PROBE_TIMEOUT: Duration = Duration::from_secs(4);
const PIPE_BUFFER: usize = 512;
/// A start or a migration that has noted no progress for this long has stopped.
const MIGRATION_SILENCE: Duration = Duration::from_secs(30);

/// The cause of an error where the daemon runs and does not answer.
#[derive(Debug, Clone, Copy)]
pub struct Stuck {
    pub pid: Option<u32>,
}

impl Stuck {
    pub fn behind(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().copied()
    }
}

impl fmt::Display for Stuck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pid = self.pid.map_or(String::new(), |pid| format!(" (pid {pid})"));
        write!(f, "the daemon{pid} runs and does not answer, as when it is suspended; ")?;
        f.write_str("run `cliplog stop`, then `cliplog start`")
    }
}

impl std::error::Error for Stuck {}

/// One request at a time, each followed by its answer.
pub(crate) struct Connection {
    reader: BufReader<Stream>,
    socket: PathBuf,
    /// Known for the user's own daemon.
    folders: Option<Folders>,
}

/// A connection during one call.
pub(crate) struct Exchange<'c> {
    connection: &'c mut Connection,
    is_cancelled: &'c dyn Fn() -> bool,
    /// `None` where silence is normal, and the daemon is not asked.
    timeout: Option<Duration>,
    began: Instant,
    heard_at: Instant,
}

impl Connection {
    pub fn open(socket: &Path, folders: Option<&Folders>) -> io::Result<Self> {
        let stream = address::connect(socket).map_err(|error| match error.kind() {
            ErrorKind::TimedOut => stuck(noted_pid(folders)),
            _ => error,
        })?;
        // A named pipe has no such setting.
        drop(stream.set_send_timeout(Some(TICK)));
        Ok(Self { reader: BufReader::new(stream), socket: socket.to_owned(), folders: folders.cloned() })
    }

    pub fn exchange<'c>(
        &'c mut self,
        timeout: Option<Duration>,
        is_cancelled: &'c dyn Fn() -> bool,
    ) -> Exchange<'c> {
        let began = Instant::now();
        Exchange { connection: self, is_cancelled, timeout, began, heard_at: began }
    }

    pub fn is_open(&self) -> bool {
        !self.is_readable_within(Duration::ZERO)
    }

    pub fn is_readable_within(&self, wait: Duration) -> bool {
        !self.reader.buffer().is_empty() || address::is_readable(self.reader.get_ref(), wait) == Some(true)
    }

    /// Both sockets answer this greeting at once, the owner's with a refusal.
    fn daemon_answers(&self) -> bool {
        match address::connect(&self.socket) {
            Ok(probe) => match frame::write(&probe, &GuestRequest::HelloGuest, &[]) {
                Ok(()) => address::is_readable(&probe, PROBE_TIMEOUT) != Some(false),
                Err(error) => error.kind() != ErrorKind::NotConnected,
            },
            // The socket's file may be gone, which says nothing against the call under way.
            Err(error) => error.kind() != ErrorKind::TimedOut,
        }
    }

    fn is_starting(&self) -> bool {
        let Some(folders) = &self.folders else { return false };
        let noted_at = fs::metadata(folders.migration_note()).and_then(|note| note.modified());
        noted_at.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < MIGRATION_SILENCE))
    }

    pub fn stuck(&self) -> Stuck {
        let peer = self.reader.get_ref().peer_creds().ok().and_then(|peer| peer.pid());
        let pid = peer.map(i64::from).and_then(|pid| u32::try_from(pid).ok());
        // The system gives 0 for a process in another namespace, where the noted pid would be wrong too.
        Stuck { pid: pid.or_else(|| noted_pid(self.folders.as_ref())).filter(|&pid| pid > 0) }
    }
}

fn stuck(pid: Option<u32>) -> io::Error {
    io::Error::new(ErrorKind::TimedOut, Stuck { pid })
}

fn noted_pid(folders: Option<&Folders>) -> Option<u32> {
    fs::read_to_string(folders?.pid_file()).ok()?.parse().ok()
}

impl Exchange<'_> {
    pub fn send(&mut self, request: &impl Serialize, payload: &[u8], limit: usize) -> io::Result<()> {
        frame::write_within(self, request, payload, limit)
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<(Result<T>, Vec<u8>)> {
        let frame = frame::read(self).map_err(|error| {
            // Readers try again on this kind, so it could not come from below.
            if (self.is_cancelled)() { ErrorKind::Interrupted.into() } else { error }
        })?;
        Ok((serde_json::from_slice(&frame.header)?, frame.payload))
    }

    /// Fails where the wait should end.
    fn go_on_waiting(&mut self) -> io::Result<()> {
        if (self.is_cancelled)() {
            return Err(ErrorKind::ConnectionAborted.into());
        }
        let Some(timeout) = self.timeout else { return Ok(()) };
        if self.heard_at.elapsed() < PROBE_INTERVAL {
            return Ok(());
        }
        let connection = &self.connection;
        if connection.is_starting() {
            self.began = Instant::now();
        } else {
            let has_given_up = self.began.elapsed() > timeout || !connection.daemon_answers();
            // The answer, or a migration, may have begun meanwhile.
            if has_given_up && connection.is_open() && !connection.is_starting() {
                return Err(stuck(connection.stuck().pid));
            }
        }
        self.heard_at = Instant::now();
        Ok(())
    }
}

impl Read for Exchange<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let tick = if self.timeout.is_some() { TICK } else { Duration::from_secs(3600) };
        while !self.connection.is_readable_within(tick) {
            self.go_on_waiting()?;
        }
        self.connection.reader.read(buffer)
    }
}

impl Write for Exchange<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A write that a named pipe cannot take at once would block for good.
        if cfg!(windows) && bytes.len() > PIPE_BUFFER && !self.connection.daemon_answers() {
            return Err(stuck(self.connection.stuck().pid));
        }
        loop {
            match self.connection.reader.get_mut().write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.go_on_waiting()?,
                // It has no room for more connections.
                Err(error) if error.kind() == ErrorKind::NotConnected => {
                    return Err(stuck(noted_pid(self.connection.folders.as_ref())));
                }
                written => return written,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
