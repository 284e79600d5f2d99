//! The private socket between the daemon and the owner's commands; on Windows, a named pipe.

mod address;
mod client;
mod frame;
mod request;
mod server;

pub use client::Client;
pub use request::{ApiChange, Greeting, Request};
pub use server::{Daemon, Socket};
