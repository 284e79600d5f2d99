//! `sync now`: waiting until each device that can be reached has all that this one has, and the other way.

use std::sync::Arc;
use std::time::Duration;

use cliplog_protocol::Result;
use futures_util::future::join_all;
use tokio::time::timeout;

use crate::group::{DeviceId, Peer};
use crate::live::{Hub, blocking};
use crate::merge::Head;

/// A merge can make news of its own, as where two entries turn out to be one.
const ROUNDS: usize = 4;
/// The dialling says sooner that a device is off. This is for one that answers and is refused.
const REACHING_TIMEOUT: Duration = Duration::from_secs(12);

pub async fn with_devices(hub: &Arc<Hub>) -> Result<()> {
    let mut peers = hub.device.peers();
    for _ in 0..ROUNDS {
        let own_id = hub.device.id();
        let head = caught_up_head(hub).await?;
        let ask = hub.change(|state| {
            state.asks += 1;
            state.asks
        });
        let reached = join_all(peers.iter().map(|&peer| exchange(hub, peer, ask, head))).await;
        // It has turned out to be a backup, and every connection has ended for that.
        if hub.device.id() != own_id {
            continue;
        }
        let had_news = reached.contains(&Some(true));
        peers = peers.into_iter().zip(reached).filter_map(|(peer, reached)| reached.map(|_| peer)).collect();
        if !had_news {
            break;
        }
    }
    Ok(())
}

async fn caught_up_head(hub: &Arc<Hub>) -> Result<Head> {
    blocking(hub, |device| device.catch_up().and_then(|()| device.head())).await
}

/// Says whether anything may have had to be sent, either way. `None` where the peer was not reached.
async fn exchange(hub: &Hub, peer: DeviceId, ask: u64, head: Head) -> Option<bool> {
    let progress =
        || hub.device.look(|group| group.peers.get(&peer).cloned()).filter(|_| !hub.device.is_out());
    let answered = || hub.look(|state| state.session_with(peer).map(|session| session.answered));
    let before = progress()?;
    // A connection may be to a daemon that has been started anew, so one that ends is dialled once more.
    for _ in 0..2 {
        let has_failed = || {
            hub.look(|state| {
                let cannot_listen = matches!(state.endpoint, Some(Err(_)));
                cannot_listen || state.links.get(&peer).is_some_and(|link| link.failed_at_ask >= ask)
            })
        };
        let is_settled = || answered().is_some() || has_failed() || progress().is_none();
        timeout(REACHING_TIMEOUT, hub.until(is_settled)).await.ok()?;
        answered()?;
        hub.until(|| answered().is_none_or(|answered| answered >= ask)).await;
        let their_head = progress()?.head;
        let is_in_step = |peer: &Peer| peer.heard.lacks(their_head) + peer.confirmed.lacks(head) == 0;
        hub.until(|| answered().is_none() || progress().as_ref().is_none_or(is_in_step)).await;
        if answered().is_some() {
            return Some(!is_in_step(&before));
        }
    }
    None
}
