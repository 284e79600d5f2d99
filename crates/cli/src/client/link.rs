//! A command's connection to the daemon.

use std::io;

use anyhow::{Result, anyhow};
use cliplog_protocol::call::{Call, OnScreen};
use cliplog_protocol::{Client, Folders, Stuck, Subscription};

use crate::daemon::{launch, migration, takeover};
use crate::terminal;

pub const NO_DAEMON: &str = "the daemon is not running; run `cliplog start`";

pub struct Link(Client);

/// Connects, and has a daemon of an older version replaced.
pub fn connect(folders: &Folders) -> io::Result<Client> {
    let client = if migration::is_under_way(folders) {
        migration::show_during(folders, || Client::connect(folders))
    } else {
        Client::connect(folders)
    };
    up_to_date(folders, client?)
}

/// An older daemon that cannot be replaced still serves what it knows.
pub fn up_to_date(folders: &Folders, client: Client) -> io::Result<Client> {
    if !takeover::is_due(folders, &client.daemon.version) {
        return Ok(client);
    }
    migration::show_during(folders, || {
        if let Err(error) = launch::replace_older(folders) {
            terminal::tell(format_args!("{error:#}"));
        }
        Client::connect(folders)
    })
}

fn lost(error: io::Error) -> anyhow::Error {
    match Stuck::behind(&error) {
        Some(stuck) => stuck.into(),
        None => anyhow!("the daemon did not answer ({error}); run `cliplog status`"),
    }
}

/// Why a connection failed.
pub fn unreachable(error: io::Error) -> anyhow::Error {
    Stuck::behind(&error).map_or(anyhow!(NO_DAEMON), Into::into)
}

impl Link {
    pub fn open() -> Result<Self> {
        connect(&Folders::find()?).map(Self).map_err(unreachable)
    }

    pub fn call<C: Call>(&mut self, call: C) -> Result<C::Reply> {
        Ok(self.0.call(call).map_err(lost)??)
    }

    /// Asks for a list, with its credentials masked or not.
    pub fn list<C: Call>(&mut self, call: C, masks: bool) -> Result<C::Reply> {
        if masks { self.call(OnScreen(call)) } else { self.call(call) }
    }

    /// Follows the events from now on.
    pub fn subscribe(self) -> Result<Subscription> {
        self.0.subscribe(None).map_err(lost)
    }
}

impl From<Client> for Link {
    fn from(client: Client) -> Self {
        Self(client)
    }
}
