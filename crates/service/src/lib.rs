//! The one service behind every transport: capture, privacy, rules, and the owner's and guests' views.
//!
//! [`Service::start`] opens the history and starts recording. An [`Owner`] sees all of it. A
//! [`Guest`] has the same methods through [`Caller`], and no way to reach the owner's view.
//! Each module uses only those declared above it.

#![cfg_attr(not(feature = "sync"), allow(dead_code, reason = "some parts serve only sync"))]

mod allocator;

mod hashing;

mod timing;

mod signal;

mod retry;

mod outcome;

mod settings;

mod embedding;

mod rules;

mod policy;

mod history;

mod clipboard;

mod workers;

mod callers;

mod service;

#[doc(hidden)]
pub mod fuzzing;

pub use allocator::release_memory;
pub use callers::{Caller, Guest, Guests, Owner};
pub use clipboard::Connect;
pub use cliplog_desktop::{Backend, Session};
pub use cliplog_protocol::{
    Error, Folders, IMPORT_LINE_LIMIT, Pattern, Reason, Result, VERSION, model, time,
};
pub use cliplog_store::Progress;
pub use history::{Rescue, export_schema};
pub use service::{Host, Options, Service};
pub use settings::{Config, keys};
