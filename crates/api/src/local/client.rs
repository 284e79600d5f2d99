use std::io::{self, BufReader};
use std::time::Duration;

use cliplog_service::{Error, Folders, Session};
use interprocess::local_socket::Stream;
use serde::de::DeserializeOwned;

use super::{Greeting, Request, address, frame};

const CANCEL_CHECK: Duration = Duration::from_millis(200);

pub struct Client {
    stream: BufReader<Stream>,
    pub daemon: Greeting,
}

impl Client {
    pub fn connect(folders: &Folders) -> io::Result<Self> {
        let daemon = Greeting { version: String::new(), pid: 0 };
        let mut client = Self { stream: BufReader::new(address::connect(&folders.state)?), daemon };
        client.daemon =
            client.exchange(&Request::Hello(Session::from_env()), &[])?.0.map_err(io::Error::other)?;
        Ok(client)
    }

    /// The outer error is the connection's, and the inner one the daemon's answer.
    pub fn exchange<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        payload: &[u8],
    ) -> io::Result<(Result<T, Error>, Vec<u8>)> {
        frame::write(self.stream.get_ref(), request, payload)?;
        let (header, payload) = frame::read(&mut self.stream)?;
        Ok((serde_json::from_slice(&header)?, payload))
    }

    /// As [`Self::exchange`], but gives up once `is_cancelled`. The connection is then spent.
    pub fn exchange_unless<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        is_cancelled: &dyn Fn() -> bool,
    ) -> io::Result<Result<T, Error>> {
        frame::write(self.stream.get_ref(), request, &[])?;
        while address::is_readable(self.stream.get_ref(), CANCEL_CHECK) == Some(false) {
            if is_cancelled() {
                return Err(io::ErrorKind::Interrupted.into());
            }
        }
        Ok(serde_json::from_slice(&frame::read(&mut self.stream)?.0)?)
    }

    /// Whether an idle connection is worth trying.
    pub fn is_open(&self) -> bool {
        address::is_readable(self.stream.get_ref(), Duration::ZERO) == Some(false)
    }

    /// Returns once the daemon has exited.
    pub fn wait_for_exit(mut self) {
        drop(frame::read(&mut self.stream));
    }
}
