//! How the other devices stand, in words.

use cliplog_protocol::model::{DeviceStatus, SyncStatus, Unconfirmed};

use crate::text::age;

/// Such as `heard 3h ago`.
pub fn presence(device: &DeviceStatus) -> String {
    match device.last_heard {
        _ if device.connected => "connected".into(),
        Some(time) => format!("heard {} ago", age(time)),
        None => "never heard".into(),
    }
}

/// What is still on its way, in either direction.
pub fn progress(device: &DeviceStatus) -> String {
    let outgoing =
        device.unconfirmed.and_then(Unconfirmed::in_words).map(|what| format!("has yet to confirm {what}"));
    let incoming = (device.incoming > 0).then(|| format!("up to {} of its changes to come", device.incoming));
    let both = Vec::from_iter(outgoing.into_iter().chain(incoming));
    if both.is_empty() { "has confirmed everything".into() } else { both.join("; ") }
}

/// `None` while it is connected.
pub fn why_not_reached(device: &DeviceStatus) -> Option<&str> {
    device.problem.as_deref().or(device.unreached.as_deref())
}

pub fn summary(sync: &SyncStatus) -> String {
    let connected = sync.devices.iter().filter(|device| device.connected).count();
    match sync.devices.len() {
        _ if !sync.on => "off".into(),
        0 => "no other device".into(),
        all => format!("{connected} of {all} connected"),
    }
}
