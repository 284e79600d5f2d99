//! The daemon's process: running it, starting it in the background, and replacing an older one.

mod handshake;

pub mod migration;

#[cfg(windows)]
mod windows;

pub mod ending;

pub mod inheritance;

pub mod takeover;

pub mod launch;

mod run;

pub use run::run;
