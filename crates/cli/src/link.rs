//! A command's connection to the daemon.

use anyhow::{Result, anyhow};
use cliplog_api::local::{Client, Request};
use cliplog_service::{Folders, VERSION};
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::terminal;

pub const NO_DAEMON: &str = "the daemon is not running; run `cliplog start`";

pub struct Link(Client);

pub fn version_problem(client: &Client) -> Option<String> {
    let daemon = &client.daemon.version;
    (daemon != VERSION).then(|| {
        format!("the daemon is version {daemon} and this program {VERSION}; run `cliplog stop`, then `cliplog start`")
    })
}

impl Link {
    pub fn open() -> Result<Self> {
        Client::connect(&Folders::find()?).map(Self::from).map_err(|_| anyhow!(NO_DAEMON))
    }

    pub fn exchange<T: DeserializeOwned>(
        &mut self,
        request: Request,
        payload: &[u8],
    ) -> Result<(T, Vec<u8>)> {
        let lost = |error| anyhow!("the daemon did not answer ({error}); run `cliplog status`");
        let (answer, payload) = self.0.exchange(&request, payload).map_err(lost)?;
        Ok((answer?, payload))
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: Request) -> Result<T> {
        Ok(self.exchange(request, &[])?.0)
    }

    pub fn order(&mut self, request: Request) -> Result<()> {
        self.send(request, &[])
    }

    pub fn send(&mut self, request: Request, payload: &[u8]) -> Result<()> {
        self.exchange::<IgnoredAny>(request, payload).map(drop)
    }

    pub fn bytes(&mut self, request: Request) -> Result<Vec<u8>> {
        Ok(self.exchange::<IgnoredAny>(request, &[])?.1)
    }
}

impl From<Client> for Link {
    fn from(client: Client) -> Self {
        version_problem(&client).into_iter().for_each(terminal::tell);
        Self(client)
    }
}
