//! The owner and the guests: what a transport is handed. Only this part joins clipboard and history.

mod joined;

mod caller;

mod notifications;

mod reading;

mod writing;

mod entries;

mod choosing;

mod definitions;

#[cfg(feature = "sync")]
pub(crate) mod syncing;

#[cfg(not(feature = "sync"))]
mod no_sync;

mod status;

pub use caller::{Caller, Guest, Guests, Owner};
pub(crate) use joined::Joined;
