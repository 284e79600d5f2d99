//! The system clipboard behind one small trait. Nothing here knows of a history.
//!
//! Each module uses only those declared above it.

mod error;

mod backend;

mod desktop;

mod threads;

mod session;

#[cfg(target_os = "linux")]
mod notification;

mod counted;

mod memory;

pub mod macos;

pub mod windows;

#[cfg(target_os = "linux")]
mod handshake;

#[cfg(target_os = "linux")]
mod x11;

#[cfg(target_os = "linux")]
mod wayland;

#[cfg(target_os = "linux")]
mod xwayland;

mod connecting;

pub use backend::Backend;
pub use connecting::connect;
pub use desktop::{Desktop, Event, Listener, Listing, Serial};
pub use error::{Error, Result};
#[cfg(target_os = "macos")]
pub use macos::native::notify;
#[cfg(target_os = "linux")]
pub use notification::notify;
pub use session::Session;
use threads::{run_until_lost, spawn};
#[cfg(windows)]
pub use windows::shell::notify;
