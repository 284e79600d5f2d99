//! Connections to the daemon. An outer error is the connection's, and an inner one the daemon's answer.

use std::borrow::Cow;
use std::io::{self, BufReader};
use std::path::Path;
use std::time::Duration;

use cliplog_desktop::Session;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::address::{self, Stream};
use crate::call::{self, Call};
use crate::error::{Reason, Result};
use crate::folders::Folders;
use crate::frame;
use crate::guest::{GuestGreeting, GuestRequest, REQUEST_LIMIT, ToolCall, request_too_large};
use crate::model::Happening;
use crate::request::{Greeting, Request};

const CANCEL_CHECK: Duration = Duration::from_millis(200);

/// One request at a time, each followed by its answer.
struct Connection(BufReader<Stream>);

impl Connection {
    fn open(socket: &Path) -> io::Result<Self> {
        Ok(Self(BufReader::new(address::connect(socket)?)))
    }

    fn send(&self, request: &impl Serialize, payload: &[u8]) -> io::Result<()> {
        frame::write(self.0.get_ref(), request, payload)
    }

    fn receive<T: DeserializeOwned>(&mut self) -> io::Result<(Result<T>, Vec<u8>)> {
        let frame = frame::read(&mut self.0)?;
        Ok((serde_json::from_slice(&frame.header)?, frame.payload))
    }

    fn receive_unless<T: DeserializeOwned>(
        &mut self,
        is_cancelled: &dyn Fn() -> bool,
    ) -> io::Result<Result<T>> {
        while address::is_readable(self.0.get_ref(), CANCEL_CHECK) == Some(false) {
            if is_cancelled() {
                return Err(io::ErrorKind::Interrupted.into());
            }
        }
        Ok(self.receive()?.0)
    }

    fn is_open(&self) -> bool {
        address::is_readable(self.0.get_ref(), Duration::ZERO) == Some(false)
    }
}

/// The owner's connection.
pub struct Client {
    connection: Connection,
    pub daemon: Greeting,
}

impl Client {
    pub fn connect(folders: &Folders) -> io::Result<Self> {
        let connection = Connection::open(&folders.owner_socket())?;
        let mut client = Self { connection, daemon: Greeting { version: String::new(), pid: 0 } };
        client.daemon = client.call(call::Hello(Session::from_env()))?.map_err(io::Error::other)?;
        Ok(client)
    }

    pub fn call<C: Call>(&mut self, call: C) -> io::Result<Result<C::Reply>> {
        let (request, payload) = call.into_request();
        let (mut answer, payload) = self.exchange(&request, &payload)?;
        if let Some(field) = answer.as_mut().ok().and_then(C::payload) {
            *field = payload.into();
        }
        Ok(answer)
    }

    /// Follows the events after a mark, or after now.
    pub fn subscribe(self, after: Option<String>) -> io::Result<Subscription> {
        let (request, payload) = call::Subscribe(after).into_request();
        self.connection.send(&request, &payload)?;
        Ok(Subscription(self.connection))
    }

    /// As [`Self::call`], with the reply's type left to the caller, and its raw bytes apart.
    pub fn exchange<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        payload: &[u8],
    ) -> io::Result<(Result<T>, Vec<u8>)> {
        self.connection.send(request, payload)?;
        self.connection.receive()
    }

    /// As [`Self::exchange`], but gives up once `is_cancelled`. The connection is then spent.
    pub fn exchange_unless<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        is_cancelled: &dyn Fn() -> bool,
    ) -> io::Result<Result<T>> {
        self.connection.send(request, &[])?;
        self.connection.receive_unless(is_cancelled)
    }

    /// Whether an idle connection is worth trying.
    pub fn is_open(&self) -> bool {
        self.connection.is_open()
    }

    /// Returns once the daemon has exited.
    pub fn wait_for_exit(mut self) {
        drop(frame::read(&mut self.connection.0));
    }
}

/// Runs of events, as the daemon pushes them. The first comes at once, and may be empty.
pub struct Subscription(Connection);

impl Iterator for Subscription {
    type Item = Result<Vec<Happening>>;

    /// `None` once the daemon has gone.
    fn next(&mut self) -> Option<Self::Item> {
        let (events, _) = self.0.receive::<<call::Subscribe as Call>::Reply>().ok()?;
        Some(events)
    }
}

/// A connection that can make tool calls and nothing else.
pub struct GuestClient {
    connection: Connection,
    pub daemon: GuestGreeting,
}

impl GuestClient {
    pub fn connect(socket: &Path) -> io::Result<Self> {
        let mut connection = Connection::open(socket)?;
        connection.send(&GuestRequest::HelloGuest, &[])?;
        let (greeting, _) = connection.receive()?;
        let daemon = greeting.map_err(|error| match error.reason {
            Reason::InvalidArguments => io::Error::other("it is not a guest socket"),
            _ => io::Error::other(error),
        })?;
        Ok(Self { connection, daemon })
    }

    /// Gives up once `is_cancelled`. The connection is then spent.
    pub fn call(&mut self, call: &ToolCall, is_cancelled: &dyn Fn() -> bool) -> io::Result<Result<Value>> {
        let stream = self.connection.0.get_ref();
        match frame::write_within(stream, &GuestRequest::Tool(Cow::Borrowed(call)), &[], REQUEST_LIMIT) {
            Ok(()) => self.connection.receive_unless(is_cancelled),
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(Err(request_too_large())),
            Err(error) => Err(error),
        }
    }

    /// Whether an idle connection is worth trying.
    pub fn is_open(&self) -> bool {
        self.connection.is_open()
    }
}
