//! What the network's tasks share, and how they wait for each other.

use std::collections::BTreeMap;
use std::sync::Arc;

use iroh::Endpoint;
use iroh::endpoint::Connection;
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use crate::device::Device;
use crate::group::DeviceId;

pub struct Hub {
    pub device: Device,
    state: Mutex<State>,
    changed: watch::Sender<()>,
    pub is_stopped: watch::Sender<bool>,
}

#[derive(Default)]
pub struct State {
    /// `None` while it is being opened, and else why it cannot be.
    pub endpoint: Option<Result<Endpoint, String>>,
    /// Oldest first.
    pub sessions: Vec<Session>,
    pub links: BTreeMap<DeviceId, Link>,
    /// How often the owner has asked for an exchange.
    pub asks: u64,
    /// Takes the connections that come to pair, while an invitation is open.
    pub invitation: Option<mpsc::Sender<Connection>>,
}

pub struct Session {
    pub peer: DeviceId,
    pub connection: Connection,
    /// The peer's card has been taken.
    pub is_ready: bool,
    /// The peer's last ask, and the last of this device's that it has answered.
    pub asked: u64,
    pub answered: u64,
}

/// How the attempts to reach a device have gone.
#[derive(Default)]
pub struct Link {
    pub unreached: Option<String>,
    /// The count of asks when the last failed attempt began.
    pub failed_at_ask: u64,
}

impl State {
    /// The one that parcels go by. An older one may be to a daemon that has since been killed.
    pub fn session_with(&self, peer: DeviceId) -> Option<&Session> {
        self.sessions.iter().rfind(|session| session.peer == peer && session.is_ready)
    }

    pub fn session_on(&mut self, connection: &Connection) -> Option<&mut Session> {
        self.sessions.iter_mut().find(|session| session.connection.stable_id() == connection.stable_id())
    }
}

impl Hub {
    pub fn new(device: Device) -> Arc<Self> {
        let (changed, is_stopped) = (watch::Sender::new(()), watch::Sender::new(false));
        Arc::new(Self { device, state: Mutex::default(), changed, is_stopped })
    }

    pub fn look<T>(&self, look: impl FnOnce(&mut State) -> T) -> T {
        look(&mut self.state.lock())
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let value = self.look(change);
        self.announce();
        value
    }

    /// Something has changed: here, in the device, or in its history.
    pub fn announce(&self) {
        self.changed.send_replace(());
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Asks again after each change, until there is an answer.
    pub async fn wait_for<T>(&self, mut answer: impl FnMut() -> Option<T>) -> T {
        let mut changes = self.changes();
        loop {
            if let Some(answer) = answer() {
                return answer;
            }
            _ = changes.changed().await;
        }
    }

    pub async fn until(&self, mut holds: impl FnMut() -> bool) {
        self.wait_for(|| holds().then_some(())).await;
    }

    pub async fn stopped(&self) {
        _ = self.is_stopped.subscribe().wait_for(|&is_stopped| is_stopped).await;
    }

    pub fn connected(&self) -> Vec<DeviceId> {
        self.look(|state| {
            state.sessions.iter().filter(|session| session.is_ready).map(|session| session.peer).collect()
        })
    }
}

/// Runs what reads or writes the history off the network's thread.
pub async fn blocking<T: Send + 'static>(
    hub: &Arc<Hub>,
    work: impl FnOnce(&Device) -> cliplog_protocol::Result<T> + Send + 'static,
) -> cliplog_protocol::Result<T> {
    let hub = hub.clone();
    match tokio::task::spawn_blocking(move || cliplog_protocol::without_panic(|| work(&hub.device))).await {
        Ok(outcome) => outcome,
        // The runtime is shutting down.
        Err(_) => std::future::pending().await,
    }
}
