//! A time limit on greeting a display's server, which its libraries lack.

use std::os::fd::{AsFd, OwnedFd};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use rustix::net::{Shutdown, shutdown};

use crate::{Error, Result};

/// A compositor may start Xwayland only now.
const TIMEOUT: Duration = Duration::from_secs(5);

/// Shuts the socket down, and so fails whatever waits on it, unless it is dropped in time.
pub(crate) struct Handshake {
    _under_way: Sender<()>,
}

impl Handshake {
    pub fn on(socket: impl AsFd) -> Result<Self> {
        let socket: OwnedFd =
            socket.as_fd().try_clone_to_owned().map_err(|error| Error::Unavailable(error.to_string()))?;
        let (under_way, done) = mpsc::channel();
        crate::spawn("handshake", move || {
            if done.recv_timeout(TIMEOUT) == Err(RecvTimeoutError::Timeout) {
                tracing::warn!("a display's server does not answer");
                _ = shutdown(socket, Shutdown::Both);
            }
        })?;
        Ok(Self { _under_way: under_way })
    }
}
