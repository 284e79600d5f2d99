//! A connection to the daemon that outlives its restarts.

use std::{fmt, io};

use cliplog_protocol::call::{Call, OnScreen};
use cliplog_protocol::{Client, Error, Folders, Stuck};

/// An error as a front end needs it: it can offer to start the daemon, and shows all others.
#[derive(Debug, Clone)]
pub enum Problem {
    NoDaemon,
    /// The daemon refused, or did not answer.
    Failed(String),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDaemon => f.write_str("the daemon is not running; run `cliplog start`"),
            Self::Failed(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for Problem {}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Failed(error.message.into())
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Stuck::behind(&error).map_or(Self::NoDaemon, |stuck| Self::Failed(stuck.to_string()))
    }
}

pub struct Link {
    folders: Folders,
    client: Option<Client>,
}

impl Link {
    /// It connects at its first call.
    pub fn new(folders: Folders) -> Self {
        Self { folders, client: None }
    }

    pub fn call<C: Call>(&mut self, call: C) -> Result<C::Reply, Problem> {
        let mut client = match self.client.take().filter(Client::is_open) {
            Some(client) => client,
            None => Client::connect(&self.folders)?,
        };
        let answer = client.call(call)?;
        self.client = Some(client);
        Ok(answer?)
    }

    /// Asks for something to show, with its credentials masked unless they are revealed.
    pub fn show<C: Call>(&mut self, call: C, is_revealed: bool) -> Result<C::Reply, Problem> {
        if is_revealed { self.call(call) } else { self.call(OnScreen(call)) }
    }
}
