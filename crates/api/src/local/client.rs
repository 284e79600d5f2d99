use std::io::{self, BufReader};

use cliplog_service::{Error, Folders, Session};
use interprocess::local_socket::Stream;
use serde::de::DeserializeOwned;

use super::{Greeting, Request, address, frame};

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

    /// Returns once the daemon has exited.
    pub fn wait_for_exit(mut self) {
        drop(frame::read(&mut self.stream));
    }
}
