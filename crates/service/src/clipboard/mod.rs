//! The desktop's clipboard: watching it, fetching from it, serving it and reading it live.
//!
//! It knows the history only as an [`Intake`].

mod intake;

mod notification_queue;

mod connection;

mod fetch;

mod rule_output;

mod state;

mod placing;

mod app_formats;

mod revival;

mod following;

mod echoes;

mod late_markers;

mod capture;

mod restart;

mod watcher;

mod live;

mod samples;

mod self_test;

pub use connection::Connect;
pub(crate) use connection::{Connection, Roaming};
pub(crate) use intake::Intake;
pub(crate) use live::{AutoFormat, Look, READ_TIMEOUT, value_changed};
pub(crate) use state::Clipboard;
