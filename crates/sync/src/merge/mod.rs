//! The merge rules. They do no I/O, read no clock, and see a history only through two traits.
//!
//! An entry or a variable is an *item*. Its [`State`] says which change to each of its parts is the latest,
//! and two states merge to the same in any order. Each device numbers its items' changes, its own and those
//! that it has merged, in streams of *records*. What was erased is in a stream of *tombstones*.

mod state;

mod record;

mod history;

mod tables;

mod noticing;

mod sweeping;

mod sending;

mod updating;

mod receiving;

pub use history::{Change, Copies, Facts, Key, Reach, Source, Target, Update, Visit};
pub(crate) use noticing::Context;
pub(crate) use receiving::take;
pub use record::{Body, Details, EntryBody, Pin, Value, VariableBody, VariableText};
pub(crate) use record::{Head, Heard, Payload, Stream};
pub(crate) use sending::{collect, unconfirmed};
pub use serde_bytes::ByteBuf;
pub use state::ItemId;
pub(crate) use state::Writer;
pub(crate) use sweeping::{Progress, catch_up, progress, sweep_again};
pub(crate) use tables::{clear_retracted, counters, moment_of, set_moment};
pub use tables::{ids_of, is_forgotten, key_of};
#[cfg(feature = "fuzzing")]
pub(crate) use {
    record::Record,
    state::{Cause, State},
};
