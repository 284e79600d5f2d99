//! Pairing. SPAKE2 on the code, bound to both devices' keys, shows that the connection has no one between.

use std::sync::Arc;
use std::time::Duration;

use cliplog_protocol::{Error, Reason, Result};
use futures_util::StreamExt;
use iroh::address_lookup::{AddressLookup, EndpointData};
use iroh::endpoint::{Connection, RecvStream, SendStream};
use iroh::{Endpoint, EndpointAddr, TransportAddr};
use iroh_mdns_address_lookup::{DiscoveryEvent, MdnsAddressLookup};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use spake2::{Ed25519Group, Identity, Password, Spake2};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::code::{Code, Invitation};
use super::endpoint::{PAIRING, address_of, addresses_of, device_of};
use super::frames::{self, CloseReason, Frame};
use super::hub::{Hub, blocking};
use crate::codec::encode;
use crate::device::CARD_LIMIT;
use crate::group::{DeviceId, Roster, Voucher};

const VERSION: u8 = 1;
const INVITATION_LIFETIME: Duration = Duration::from_secs(600);
const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(10);
const GREETING_TIMEOUT: Duration = Duration::from_secs(2);
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(30);
const JOINER: &str = "cliplog sync 1 proof of the joiner";
const INVITER: &str = "cliplog sync 1 proof of the inviter";
const NEW_CODE_HINT: &str = "Run `cliplog sync invite` for a new code.";

#[derive(Serialize, Deserialize)]
pub(crate) struct Greeting {
    version: u8,
    public_part: u8,
    message: Vec<u8>,
}

impl Greeting {
    /// The joiner's first step.
    pub fn new(code: Code, joiner: DeviceId, inviter: DeviceId) -> (Self, Spake2<Ed25519Group>) {
        let (exchange, message) = Spake2::start_a(&password(code), &identity(joiner), &identity(inviter));
        (Self { version: VERSION, public_part: code.public_part, message }, exchange)
    }

    /// The inviter's message in return, and its key.
    pub fn answer(&self, code: Code, joiner: DeviceId, inviter: DeviceId) -> Result<(Vec<u8>, Vec<u8>)> {
        let (exchange, message) =
            Spake2::<Ed25519Group>::start_b(&password(code), &identity(joiner), &identity(inviter));
        let key = exchange.finish(&self.message).map_err(|_| broken_off())?;
        Ok((message, key))
    }
}

fn failure(message: &str, hint: &str) -> Error {
    Error::new(Reason::NotAllowed, message, hint)
}

/// Opens an invitation, gives its code and ticket to `show`, and returns the name of the device that joined.
pub async fn invite(hub: &Arc<Hub>, show: impl FnOnce(String, String)) -> Result<String> {
    let endpoint = endpoint_of(hub).await?;
    let network = hub.device.replica.network();
    let (code, addresses) = (Code::generate(), addresses_of(&endpoint, &network));
    let announcer = if network.discovery { mdns(&endpoint, true) } else { None };
    if let (Some(announcer), Ok(public_part)) = (&announcer, code.public_part.to_string().parse()) {
        let direct = addresses.direct.iter().copied().map(TransportAddr::Ip);
        announcer.publish(&EndpointData::new(direct.collect()).with_user_data(public_part));
    }
    let (sender, mut connections) = mpsc::channel(1);
    hub.change(|state| state.invitation = Some(sender));
    let invitation = Invitation { code, inviter: Some((hub.device.id(), addresses)) };
    show(code.to_string(), invitation.ticket());
    let attempt = timeout(INVITATION_LIFETIME, first_attempt(&mut connections, code)).await.ok().flatten();
    drop((connections, announcer));
    let (mut channel, greeting) =
        attempt.ok_or_else(|| failure("No device joined in ten minutes.", NEW_CODE_HINT))?;
    let paired = timeout(ATTEMPT_TIMEOUT, pair_as_inviter(hub, &mut channel, code, greeting)).await;
    paired.unwrap_or_else(|_| Err(broken_off()))
}

/// One with another public part is for an older invitation, and does not use this one up.
async fn first_attempt(
    connections: &mut mpsc::Receiver<Connection>,
    code: Code,
) -> Option<(Channel, Greeting)> {
    loop {
        let connection = connections.recv().await?;
        let greeted = timeout(GREETING_TIMEOUT, async {
            let mut channel =
                Channel { streams: connection.accept_bi().await.ok()?, connection: connection.clone() };
            let greeting: Greeting = channel.receive().await.ok()?;
            Some((channel, greeting))
        });
        match greeted.await {
            Ok(Some((_, greeting))) if greeting.version > VERSION => {
                CloseReason::NewerFormat.close(&connection)
            }
            Ok(Some(attempt)) if attempt.1.public_part == code.public_part => return Some(attempt),
            _ => CloseReason::NoInvitation.close(&connection),
        }
    }
}

async fn pair_as_inviter(
    hub: &Arc<Hub>,
    channel: &mut Channel,
    code: Code,
    greeting: Greeting,
) -> Result<String> {
    let (joiner, inviter) = (channel.remote(), hub.device.id());
    let (message, key) = greeting.answer(code, joiner, inviter)?;
    channel.send(&message).await?;
    let their_proof: [u8; 32] = channel.receive().await?;
    if proof(JOINER, &key) != their_proof {
        CloseReason::WrongCode.close(&channel.connection);
        return Err(failure("A device tried a wrong code, which has used the invitation up.", NEW_CODE_HINT));
    }
    hub.device.note_pairing();
    channel.send(&(proof(INVITER, &key).as_bytes(), roster_of(hub))).await?;
    let (roster, voucher): (Roster, Voucher) = channel.receive().await?;
    let name = add_to_group(hub, joiner, roster).await?;
    hub.device.change(|group| group.add_voucher(voucher));
    if channel.send(&voucher_for(hub, joiner)).await.is_ok() {
        _ = timeout(GREETING_TIMEOUT, channel.connection.closed()).await;
    }
    Ok(name)
}

/// Returns the inviter's name.
pub async fn join(hub: &Arc<Hub>, Invitation { code, inviter }: Invitation) -> Result<String> {
    let endpoint = endpoint_of(hub).await?;
    let network = hub.device.replica.network();
    let address = match inviter {
        Some((id, addresses)) => address_of(id, &addresses, &network),
        None if network.discovery => {
            timeout(DISCOVERY_TIMEOUT, discover(&endpoint, code)).await.ok().flatten()
        }
        None => return Err(failure("A code needs discovery, which is off under [sync].", "Use the ticket.")),
    };
    let hint = "Check the code, and that `cliplog sync invite` still waits; or use the ticket.";
    let address = address.ok_or_else(|| failure("No device on this network offers that code.", hint))?;
    let connection =
        timeout(DISCOVERY_TIMEOUT, endpoint.connect(address, PAIRING)).await.ok().and_then(|made| made.ok());
    let hint = "Check that `cliplog sync invite` still waits there, and that no firewall blocks UDP. \
        On a Mac, allow cliplog under Privacy & Security, Local Network.";
    let connection = connection.ok_or_else(|| failure("The other device does not answer.", hint))?;
    let paired = timeout(ATTEMPT_TIMEOUT, pair_as_joiner(hub, connection.clone(), code)).await;
    let paired = paired.unwrap_or_else(|_| Err(broken_off()));
    paired.map_err(|error| refusal_on(&connection).unwrap_or(error))
}

/// Why the inviter has closed the connection, where it says so.
fn refusal_on(connection: &Connection) -> Option<Error> {
    if CloseReason::WrongCode.has_closed(connection) {
        Some(failure("The code is wrong, and each has one attempt.", NEW_CODE_HINT))
    } else if CloseReason::NoInvitation.has_closed(connection) {
        Some(failure("That invitation is no longer open.", NEW_CODE_HINT))
    } else if CloseReason::NewerFormat.has_closed(connection) {
        Some(failure("The other device runs an older cliplog.", "Upgrade it."))
    } else {
        None
    }
}

async fn pair_as_joiner(hub: &Arc<Hub>, connection: Connection, code: Code) -> Result<String> {
    let mut channel = Channel { streams: connection.open_bi().await.map_err(|_| broken_off())?, connection };
    let (joiner, inviter) = (hub.device.id(), channel.remote());
    let (greeting, exchange) = Greeting::new(code, joiner, inviter);
    channel.send(&greeting).await?;
    let answer: Vec<u8> = channel.receive().await?;
    let key = exchange.finish(&answer).map_err(|_| broken_off())?;
    channel.send(proof(JOINER, &key).as_bytes()).await?;
    let (their_proof, theirs): ([u8; 32], Roster) = channel.receive().await?;
    if proof(INVITER, &key) != their_proof {
        return Err(failure("The device that answered does not know the code.", NEW_CODE_HINT));
    }
    hub.device.note_pairing();
    hub.device.change(|group| {
        if !group.has_ever_paired() {
            let name = theirs.free_name(group.name());
            group.change_own(|own| own.name = name);
        }
    });
    let name = add_to_group(hub, inviter, theirs).await?;
    channel.send(&(roster_of(hub), voucher_for(hub, inviter))).await?;
    let voucher = channel.receive().await?;
    hub.device.change(|group| group.add_voucher(voucher));
    CloseReason::Done.close(&channel.connection);
    Ok(name)
}

async fn discover(endpoint: &Endpoint, code: Code) -> Option<EndpointAddr> {
    let lookup = mdns(endpoint, false)?;
    let mut events = lookup.subscribe().await;
    loop {
        let DiscoveryEvent::Discovered { endpoint_info, .. } = events.next().await? else { continue };
        if endpoint_info
            .user_data()
            .is_some_and(|public_part| public_part.as_ref() == code.public_part.to_string())
        {
            return Some(endpoint_info.into_endpoint_addr());
        }
    }
}

fn mdns(endpoint: &Endpoint, announces: bool) -> Option<MdnsAddressLookup> {
    MdnsAddressLookup::builder().service_name("cliplog-pair").advertise(announces).build(endpoint.id()).ok()
}

async fn endpoint_of(hub: &Hub) -> Result<Endpoint> {
    let opened = hub.wait_for(|| hub.look(|state| state.endpoint.clone())).await;
    opened.map_err(|problem| failure(&format!("This device cannot pair: {problem}."), "Then try again."))
}

fn roster_of(hub: &Hub) -> Roster {
    hub.device.look(|group| group.roster.clone())
}

/// It is given only to a device that is listed already, and so can be seen and removed.
fn voucher_for(hub: &Hub, device: DeviceId) -> Voucher {
    hub.device.look(|group| group.key.vouch_for(device))
}

/// Returns the other device's name.
async fn add_to_group(hub: &Arc<Hub>, other: DeviceId, roster: Roster) -> Result<String> {
    let name = blocking(hub, move |device| {
        let mut merged = device.look(|group| group.roster.clone());
        merged.merge(&roster, device.id());
        if merged.removed.contains(&other) || merged.removed.contains(&device.id()) {
            let hint = "Run `cliplog sync leave` on that one, and pair again.";
            return Err(failure("One of the two devices was removed before.", hint));
        }
        let is_placed = |id| merged.members.contains_key(id) || merged.removed.contains(id);
        let name = merged
            .name_of(other)
            .filter(|_| roster.members.keys().all(is_placed))
            .ok_or_else(|| failure("32 devices are the limit.", "Remove one first."))?;
        device.change(|group| group.merge_roster(&roster));
        device.save().map(|()| name)
    });
    name.await.inspect(|_| hub.announce())
}

fn password(code: Code) -> Password {
    Password::new(code.to_string())
}

fn identity(device: DeviceId) -> Identity {
    Identity::new(&device.0)
}

/// Two hashes compare in constant time.
fn proof(side: &str, key: &[u8]) -> blake3::Hash {
    blake3::derive_key(side, key).into()
}

fn broken_off() -> Error {
    failure("The other device broke the pairing off.", NEW_CODE_HINT)
}

struct Channel {
    connection: Connection,
    streams: (SendStream, RecvStream),
}

impl Channel {
    fn remote(&self) -> DeviceId {
        device_of(self.connection.remote_id())
    }

    async fn send(&mut self, message: &impl Serialize) -> Result<()> {
        frames::write(&mut self.streams.0, Frame::Bytes(encode(message))).await.map_err(|_| broken_off())
    }

    async fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        let bytes = frames::read_bytes(&mut self.streams.1, CARD_LIMIT).await.map_err(|_| broken_off())?;
        postcard::from_bytes(&bytes).map_err(|_| broken_off())
    }
}
