//! Keeping the endpoint open as the settings say, and taking the connections that come.

use std::sync::Arc;
use std::time::Duration;

use iroh::endpoint::Incoming;
use iroh::{Endpoint, Watcher};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::dialing::keep_dialing;
use super::endpoint::{self, PAIRING, addresses_of};
use super::frames::CloseReason;
use super::hub::Hub;
use super::session::Conversation;
use crate::replica::Network;

/// So many may have dialled and not yet shown who they are.
const UNPROVEN_LIMIT: usize = 8;
const PROOF_TIMEOUT: Duration = Duration::from_secs(5);
/// A stranger keeps its permit for this long, which limits how many can come.
const STRANGER_DELAY: Duration = Duration::from_secs(2);
const REOPENING_DELAY: Duration = Duration::from_secs(5);
const CLOSING_TIMEOUT: Duration = Duration::from_millis(500);

/// Returns once the hub is stopped.
pub async fn keep_listening(hub: Arc<Hub>) {
    while !*hub.is_stopped.borrow() {
        let (id, network) = (hub.device.id(), hub.device.replica.network());
        let is_outdated = || hub.device.id() != id || hub.device.replica.network() != network;
        let opened = endpoint::open(&hub.device, &network).await;
        if let Ok(endpoint) = &opened {
            note_addresses(&hub, endpoint, &network);
        }
        hub.change(|state| state.endpoint = Some(opened.clone()));
        let serve = async {
            let Ok(endpoint) = &opened else { return sleep(REOPENING_DELAY).await };
            tokio::select! {
                () = keep_accepting(&hub, endpoint) => sleep(REOPENING_DELAY).await,
                () = keep_dialing(&hub, endpoint, &network) => {}
                () = follow_addresses(&hub, endpoint, &network) => sleep(REOPENING_DELAY).await,
            }
        };
        tokio::select! {
            () = serve => {}
            () = hub.until(is_outdated) => {}
            () = hub.stopped() => {}
        }
        if let Ok(endpoint) = opened {
            hub.change(|state| {
                state.endpoint = None;
                state.sessions.drain(..).for_each(|session| CloseReason::Done.close(&session.connection));
            });
            _ = timeout(CLOSING_TIMEOUT, endpoint.close()).await;
        }
    }
}

fn note_addresses(hub: &Hub, endpoint: &Endpoint, network: &Network) {
    let addresses = addresses_of(endpoint, network);
    let port = endpoint.bound_sockets().first().map_or(0, |socket| socket.port());
    if hub.device.look(|group| group.own().addresses != addresses || group.port != port) {
        hub.device.change(|group| {
            group.port = port;
            group.change_own(|own| own.addresses = addresses);
        });
    }
}

async fn follow_addresses(hub: &Hub, endpoint: &Endpoint, network: &Network) {
    let mut addresses = endpoint.watch_addr();
    loop {
        note_addresses(hub, endpoint, network);
        if addresses.updated().await.is_err() {
            return;
        }
    }
}

async fn keep_accepting(hub: &Arc<Hub>, endpoint: &Endpoint) {
    let permits = Arc::new(Semaphore::new(UNPROVEN_LIMIT));
    let mut tasks = JoinSet::new();
    while let Some(incoming) = endpoint.accept().await {
        while tasks.try_join_next().is_some() {}
        let is_crowded = permits.available_permits() <= UNPROVEN_LIMIT / 2;
        if is_crowded && !incoming.remote_addr_validated() {
            // A forged address never comes back.
            _ = incoming.retry();
        } else if let Ok(permit) = permits.clone().try_acquire_owned() {
            tasks.spawn(answer(hub.clone(), incoming, permit));
        } else {
            incoming.ignore();
        }
    }
}

async fn answer(hub: Arc<Hub>, incoming: Incoming, permit: OwnedSemaphorePermit) {
    let proof = async {
        let connection = incoming.await.ok()?;
        if connection.alpn() != PAIRING {
            return Conversation::accept(hub.clone(), connection).await.ok();
        }
        let invitation = hub.look(|state| state.invitation.clone());
        let is_awaited = match invitation {
            Some(invitation) => invitation.send(connection.clone()).await.is_ok(),
            None => false,
        };
        if !is_awaited {
            CloseReason::NoInvitation.close(&connection);
        }
        None
    };
    let Ok(Some(conversation)) = timeout(PROOF_TIMEOUT, proof).await else {
        return sleep(STRANGER_DELAY).await;
    };
    drop(permit);
    conversation.run().await;
}
