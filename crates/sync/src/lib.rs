//! One history on several devices. `docs/sync-protocol.md` has the protocol, and `docs/security.md` the threat model.
//!
//! A [`Node`] syncs a [`Replica`]. Each module uses only those declared above it.

mod codec;

mod spans;

pub mod merge;

mod group;

mod replica;

mod skew;

mod device;

mod outbox;

mod mailbox;

mod live;

mod exchange;

mod running;

mod status;

mod node;

#[cfg(any(test, feature = "fuzzing"))]
pub mod memory;

#[cfg(feature = "fuzzing")]
pub mod fuzzing;

#[cfg(test)]
mod simulation;

pub use node::Node;
pub use replica::{FRESH_FOR, Network, Replica};
