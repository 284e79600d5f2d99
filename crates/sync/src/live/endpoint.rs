//! Opening the one UDP socket, with nothing that contacts a third party unasked.

use std::net::SocketAddr;
use std::time::Duration;

use iroh::endpoint::{NetReportConfig, QuicTransportConfig, presets};
use iroh::{Endpoint, EndpointAddr, EndpointId, RelayMode, RelayUrl, SecretKey, TransportAddr};
use iroh_mdns_address_lookup::MdnsAddressLookup;

use crate::device::Device;
use crate::group::{Addresses, DeviceId};
use crate::replica::Network;

pub const SYNC: &[u8] = b"cliplog/sync";
pub const PAIRING: &[u8] = b"cliplog/pair";

const KEEP_ALIVE: Duration = Duration::from_secs(3);
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
/// A device is first tried where it last was, so discovery can be quiet.
const DISCOVERY_CADENCE: Duration = Duration::from_secs(5);
const ADDRESS_LIMIT: usize = 12;

pub async fn open(device: &Device, network: &Network) -> Result<Endpoint, String> {
    let (seed, last_port) = device.look(|group| (group.key.seed, group.port));
    let mut bound = Err(String::new());
    if network.listen.port() == 0 && last_port != 0 {
        bound = bind(&seed, SocketAddr::new(network.listen.ip(), last_port), network).await;
    }
    let endpoint = match bound {
        Ok(endpoint) => endpoint,
        Err(_) => bind(&seed, network.listen, network).await?,
    };
    if network.discovery {
        let lookup =
            MdnsAddressLookup::builder().service_name("cliplog").discovery_cadence(DISCOVERY_CADENCE);
        match (lookup.build(endpoint.id()), endpoint.address_lookup()) {
            (Ok(lookup), Ok(lookups)) => lookups.add(lookup),
            _ => tracing::warn!(
                "discovery does not work on this network; devices are sought where they last were"
            ),
        }
    }
    Ok(endpoint)
}

async fn bind(seed: &[u8; 32], address: SocketAddr, network: &Network) -> Result<Endpoint, String> {
    let relay = network.relay.as_deref().map(str::parse::<RelayUrl>).transpose();
    let relay = relay.map_err(|_| "`relay` under [sync] is no URL".to_owned())?;
    // With one stream a connection, a stranger can make it hold little.
    let transport = QuicTransportConfig::builder()
        .max_concurrent_bidi_streams(1_u32.into())
        .max_concurrent_uni_streams(0_u32.into())
        .datagram_receive_buffer_size(None)
        .keep_alive_interval(KEEP_ALIVE)
        .max_idle_timeout(IDLE_TIMEOUT.try_into().ok());
    let cannot_listen = |error: &dyn std::error::Error| {
        let cause = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        format!("it cannot listen on {address}: {cause}; change `listen` under [sync]")
    };
    Endpoint::builder(presets::Minimal)
        .secret_key(SecretKey::from_bytes(seed))
        .alpns(vec![SYNC.into(), PAIRING.into()])
        .relay_mode(relay.map_or(RelayMode::Disabled, |relay| RelayMode::custom([relay])))
        .net_report_config(NetReportConfig::minimal())
        .transport_config(transport.build())
        .clear_ip_transports()
        .bind_addr(address)
        .map_err(|error| cannot_listen(&error))?
        .bind()
        .await
        .map_err(|error| cannot_listen(&error))
}

/// Where other devices may reach this one.
pub fn addresses_of(endpoint: &Endpoint, network: &Network) -> Addresses {
    let mut direct = endpoint.bound_sockets();
    if network.listen.ip().is_unspecified() {
        direct = endpoint.addr().ip_addrs().copied().take(ADDRESS_LIMIT).collect();
    }
    Addresses { direct, relay: network.relay.clone() }
}

/// A device's relay is used only by one that has been given a relay itself.
pub fn address_of(id: DeviceId, addresses: &Addresses, network: &Network) -> Option<EndpointAddr> {
    let direct = addresses.direct.iter().take(ADDRESS_LIMIT).copied().map(TransportAddr::Ip);
    let relay =
        addresses.relay.as_ref().filter(|_| network.relay.is_some()).and_then(|relay| relay.parse().ok());
    Some(EndpointAddr::from_parts(
        EndpointId::from_bytes(&id.0).ok()?,
        direct.chain(relay.map(TransportAddr::Relay)),
    ))
}

pub fn device_of(id: EndpointId) -> DeviceId {
    DeviceId(*id.as_bytes())
}
