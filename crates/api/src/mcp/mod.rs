//! The Model Context Protocol: nine tools over the guest view.

pub(crate) mod catalogue;
pub(crate) mod history;
pub(crate) mod live;
mod reply;
mod server;

pub use catalogue::{Offering, result_schemas};
pub use live::Slice;
pub use server::{Runner, Server, ToolCall};
