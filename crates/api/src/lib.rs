//! The transports: the two local sockets, the MCP tools and the REST API.
//!
//! Only the owner's socket is ever handed the owner. The others get [`cliplog_service::Guests`].
//! Each module uses only those declared above it.

mod arguments;

mod runtime;

pub mod environment;

pub mod telemetry;

pub mod mcp;

pub mod http;

pub mod local;

#[doc(hidden)]
pub mod fuzzing;

pub use runtime::install_tls;
