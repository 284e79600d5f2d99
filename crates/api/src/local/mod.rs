//! The daemon's two local sockets; on Windows, named pipes.

mod place;

mod accepting;

mod guest_socket;

mod owner_socket;

pub use cliplog_protocol::{ApiChange, Client, Greeting, Request};
pub use guest_socket::GuestSocket;
pub use owner_socket::{Daemon, Socket};
