//! The one service behind every door: capture, privacy, rules, and the owner's and guests' views.
//!
//! [`Service::start`] opens the history and starts recording. An [`Owner`] sees all of it. A
//! [`Guest`] has the same methods through [`Caller`], and no way to reach the owner's view.

mod allocator;
mod callers;
mod capture;
mod config;
mod engine;
mod error;
mod folders;
mod forget;
mod history;
mod journal;
pub mod keys;
mod live;
pub mod model;
mod notifier;
mod preferences;
mod privacy;
mod pulse;
mod recognition;
mod recorder;
mod rules;
mod search;
mod service;
mod status;
pub mod time;
mod transfer;
mod upkeep;
mod variables;
mod write;

pub use callers::{Caller, Guest, Guests, Owner};
pub use cliplog_desktop::{Backend, Session};
pub use cliplog_store::search::Pattern;
pub use config::Config;
pub use error::{Error, Reason, Result};
pub use folders::Folders;
pub use service::{Options, Service};
pub use transfer::{IMPORT_LINE_LIMIT, export_schema};

/// The version of the running program.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
