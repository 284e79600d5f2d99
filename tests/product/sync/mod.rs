//! One history on several devices. Each daemon listens on loopback, with discovery and relays off.

pub mod devices;
mod faults;
mod mailbox;
mod merging;
mod pairing;
mod privacy;

#[cfg(target_os = "linux")]
mod desktops;
#[cfg(target_os = "linux")]
mod namespaces;
#[cfg(target_os = "linux")]
mod servers;
