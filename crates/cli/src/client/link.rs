//! A command's connection to the daemon.

use anyhow::{Result, anyhow};
use cliplog_protocol::call::{Call, OnScreen};
use cliplog_protocol::{Client, Folders, Stuck, Subscription, VERSION};

use crate::daemon::migration;
use crate::terminal;

pub const NO_DAEMON: &str = "the daemon is not running; run `cliplog start`";

pub struct Link(Client);

pub fn version_problem(daemon: &str) -> Option<String> {
    let advice = "run `cliplog stop`, then `cliplog start`";
    (daemon != VERSION)
        .then(|| format!("the daemon is version {daemon} and this program {VERSION}; {advice}"))
}

fn lost(error: std::io::Error) -> anyhow::Error {
    match Stuck::behind(&error) {
        Some(stuck) => stuck.into(),
        None => anyhow!("the daemon did not answer ({error}); run `cliplog status`"),
    }
}

/// Why a connection failed.
pub fn unreachable(error: std::io::Error) -> anyhow::Error {
    Stuck::behind(&error).map_or(anyhow!(NO_DAEMON), Into::into)
}

impl Link {
    pub fn open() -> Result<Self> {
        let folders = Folders::find()?;
        let connect = || Client::connect(&folders);
        let client = if migration::is_under_way(&folders) {
            migration::show_during(&folders, connect)
        } else {
            connect()
        };
        client.map(Self::from).map_err(unreachable)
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
        if let Some(problem) = version_problem(&client.daemon.version) {
            terminal::tell(problem);
        }
        Self(client)
    }
}
