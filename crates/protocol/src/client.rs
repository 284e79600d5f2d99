//! Connections to the daemon. An outer error is the connection's, and an inner one the daemon's answer.

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::time::Duration;

use cliplog_desktop::Session;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::call::{self, Call};
use crate::connection::{Connection, Stuck};
use crate::error::{Reason, Result};
use crate::folders::Folders;
use crate::guest::{GuestGreeting, GuestRequest, REQUEST_LIMIT, ToolCall, request_too_large};
use crate::model::{Happening, SyncCommand};
use crate::request::{Greeting, Request};

/// How long a daemon that is alive may take over a call.
const BRIEF_TIMEOUT: Duration = Duration::from_secs(15);
const USUAL_TIMEOUT: Duration = Duration::from_secs(120);
const WHOLE_HISTORY_TIMEOUT: Duration = Duration::from_secs(3600);
const EXIT_TIMEOUT: Duration = Duration::from_secs(30);
const NEVER: &dyn Fn() -> bool = &|| false;

fn timeout_of(request: &Request) -> Option<Duration> {
    Some(match request {
        Request::Hello(_) | Request::Stop | Request::Status => BRIEF_TIMEOUT,
        Request::Select(_)
        | Request::Choose(_)
        | Request::Forget(_)
        | Request::Prune { .. }
        | Request::Import { .. }
        | Request::ImportPart { .. }
        | Request::Sync(SyncCommand::AwaitPairing | SyncCommand::Exchange | SyncCommand::Leave)
        | Request::Verify
        | Request::Reindex => WHOLE_HISTORY_TIMEOUT,
        _ => USUAL_TIMEOUT,
    })
}

/// The owner's connection.
pub struct Client {
    connection: Connection,
    pub daemon: Greeting,
}

impl Client {
    pub fn connect(folders: &Folders) -> io::Result<Self> {
        let connection = Connection::open(&folders.owner_socket(), Some(folders))?;
        let mut client = Self { connection, daemon: Greeting { version: String::new(), pid: 0 } };
        client.daemon = client.call(call::Hello(Session::to_offer()))?.map_err(io::Error::other)?;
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
    pub fn subscribe(mut self, after: Option<String>) -> io::Result<Subscription> {
        let (request, payload) = call::Subscribe(after).into_request();
        self.connection.exchange(Some(BRIEF_TIMEOUT), NEVER).send(&request, &payload, usize::MAX)?;
        Ok(Subscription(self.connection))
    }

    /// As [`Self::call`], with the reply's type left to the caller, and its raw bytes apart.
    pub fn exchange<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        payload: &[u8],
    ) -> io::Result<(Result<T>, Vec<u8>)> {
        let mut exchange = self.connection.exchange(timeout_of(request), NEVER);
        exchange.send(request, payload, usize::MAX)?;
        exchange.receive()
    }

    /// As [`Self::exchange`], but gives up once `is_cancelled`. The connection is then spent.
    pub fn exchange_unless<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        is_cancelled: &dyn Fn() -> bool,
    ) -> io::Result<Result<T>> {
        let mut exchange = self.connection.exchange(timeout_of(request), is_cancelled);
        exchange.send(request, &[], usize::MAX)?;
        Ok(exchange.receive()?.0)
    }

    /// Whether an idle connection is worth trying.
    pub fn is_open(&self) -> bool {
        self.connection.is_open()
    }

    /// Returns once the daemon has exited, or has had its time to.
    pub fn wait_for_exit(self) {
        _ = self.await_exit();
    }

    pub fn await_exit(&self) -> std::result::Result<(), Stuck> {
        if self.connection.is_readable_within(EXIT_TIMEOUT) { Ok(()) } else { Err(self.connection.stuck()) }
    }
}

/// Runs of events, as the daemon pushes them. The first comes at once, and may be empty.
pub struct Subscription(Connection);

impl Iterator for Subscription {
    type Item = Result<Vec<Happening>>;

    /// `None` once the daemon has gone.
    fn next(&mut self) -> Option<Self::Item> {
        let (events, _) = self.0.exchange(None, NEVER).receive::<<call::Subscribe as Call>::Reply>().ok()?;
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
        Self::greet(Connection::open(socket, None)?)
    }

    /// Connects to the user's own daemon, and so can wait for its migration.
    pub fn connect_to_own(folders: &Folders) -> io::Result<Self> {
        Self::greet(Connection::open(&folders.guest_socket(), Some(folders))?)
    }

    fn greet(mut connection: Connection) -> io::Result<Self> {
        let mut exchange = connection.exchange(Some(BRIEF_TIMEOUT), NEVER);
        exchange.send(&GuestRequest::HelloGuest, &[], REQUEST_LIMIT)?;
        let (greeting, _) = exchange.receive()?;
        let daemon = greeting.map_err(|error| match error.reason {
            Reason::InvalidArguments => io::Error::other("it is not a guest socket"),
            _ => io::Error::other(error),
        })?;
        Ok(Self { connection, daemon })
    }

    /// Gives up once `is_cancelled`. The connection is then spent.
    pub fn call(&mut self, call: &ToolCall, is_cancelled: &dyn Fn() -> bool) -> io::Result<Result<Value>> {
        let mut exchange = self.connection.exchange(Some(USUAL_TIMEOUT), is_cancelled);
        match exchange.send(&GuestRequest::Tool(Cow::Borrowed(call)), &[], REQUEST_LIMIT) {
            Ok(()) => Ok(exchange.receive()?.0),
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(Err(request_too_large())),
            Err(error) => Err(error),
        }
    }

    /// Whether an idle connection is worth trying.
    pub fn is_open(&self) -> bool {
        self.connection.is_open()
    }
}
