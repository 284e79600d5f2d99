//! The carrier for devices that are on together: QUIC connections by iroh, dialled by a device's key.

pub(crate) mod frames;

mod hub;

mod endpoint;

mod session;

mod dialing;

mod code;

mod pairing;

mod listening;

#[cfg(feature = "fuzzing")]
pub(crate) use code::Code;
pub(crate) use code::Invitation;
pub(crate) use hub::{Hub, blocking};
pub(crate) use listening::keep_listening;
#[cfg(feature = "fuzzing")]
pub(crate) use pairing::Greeting;
pub(crate) use pairing::{invite, join};
