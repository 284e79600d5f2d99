//! Reaching the members that are not connected.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use iroh::Endpoint;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::endpoint::{SYNC, address_of};
use super::hub::{Hub, Link};
use super::session::Conversation;
use crate::group::DeviceId;
use crate::replica::Network;

const DIAL_TIMEOUT: Duration = Duration::from_secs(3);
/// A relay has to be reached first.
const RELAYED_DIAL_TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// A device that comes on dials the others itself, so this need not be short.
const LONGEST_DELAY: Duration = Duration::from_secs(30);

pub async fn keep_dialing(hub: &Arc<Hub>, endpoint: &Endpoint, network: &Network) {
    let mut tasks = JoinSet::new();
    let mut dialled = BTreeSet::new();
    loop {
        let peer = hub.wait_for(|| hub.device.peers().into_iter().find(|peer| !dialled.contains(peer))).await;
        dialled.insert(peer);
        tasks.spawn(keep_reaching(hub.clone(), endpoint.clone(), network.clone(), peer));
    }
}

/// Returns once the peer is removed.
async fn keep_reaching(hub: Arc<Hub>, endpoint: Endpoint, network: Network, peer: DeviceId) {
    let addresses = || hub.device.look(|group| Some(group.roster.members.get(&peer)?.addresses.clone()));
    let asks = || hub.look(|state| state.asks);
    let mut delay = FIRST_DELAY;
    loop {
        hub.until(|| hub.look(|state| state.session_with(peer).is_none())).await;
        let Some(tried) = addresses() else { return };
        let (ask, began) = (asks(), Instant::now());
        let is_outdated = || asks() != ask || addresses().as_ref() != Some(&tried);
        let dial = async {
            let connecting = endpoint.connect(address_of(peer, &tried, &network)?, SYNC);
            let time = if network.relay.is_some() { RELAYED_DIAL_TIMEOUT } else { DIAL_TIMEOUT };
            let connection = timeout(time, connecting).await.ok()?.ok()?;
            Conversation::begin(hub.clone(), connection).await.ok()
        };
        let conversation = tokio::select! {
            conversation = dial => conversation,
            () = hub.until(is_outdated) => continue,
        };
        let unreached = match conversation {
            Some(conversation) => {
                hub.look(|state| state.links.remove(&peer));
                conversation.run().await.map(str::to_owned)
            }
            None => Some(no_answer(&tried.direct, &network)),
        };
        hub.change(|state| state.links.insert(peer, Link { unreached, failed_at_ask: ask }));
        if began.elapsed() > LONGEST_DELAY {
            delay = FIRST_DELAY;
        }
        _ = timeout(delay, hub.until(is_outdated)).await;
        delay = (delay * 2).min(LONGEST_DELAY);
    }
}

fn no_answer(addresses: &[std::net::SocketAddr], network: &Network) -> String {
    let tried = match addresses {
        [] => "no address of it is known".to_owned(),
        [only] => format!("no answer at {only}"),
        [first, others @ ..] => format!("no answer at {first} or {} more", others.len()),
    };
    let sought = if network.discovery { "nor found on this network" } else { "and discovery is off" };
    format!("{tried}, {sought}; it may be off, elsewhere, or behind a firewall")
}
