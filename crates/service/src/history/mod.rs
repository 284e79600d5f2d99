//! The store, and all that is done to it. It stores only verdicts, and answers only through a view.
//!
//! No other part holds the store or a snapshot of it. Nothing here knows of a desktop.

mod cursors;

mod log_notes;

mod definitions;

mod queue;

mod paste_queue;

mod policies;

mod limits;

mod strikes;

mod recent;

mod activity;

mod devices;

mod state;

mod preferences;

mod loading;

mod derived;

mod sites;

mod previews;

mod pictures;

mod listing;

mod variables;

mod secrets;

mod rules;

mod admitting;

mod keeping;

mod snippets;

mod erasing;

mod retention;

mod import_limits;

mod pruning;

mod copies;

mod recorder;

mod entries;

mod editing;

mod recognising;

mod vectors;

mod waiting;

mod hints;

mod matching;

mod search;

mod choosing;

mod forgetting;

mod journal;

mod indexing;

mod health;

mod opening;

mod transfer;

#[cfg(feature = "sync")]
mod sharing;

pub(crate) use hints::with_failed_model;
pub(crate) use search::Scope;
#[cfg(feature = "sync")]
pub(crate) use sharing::MergeEffects;
pub(crate) use state::History;
pub(crate) use strikes::Task;
pub use transfer::{Rescue, export_schema};
pub(crate) use vectors::{Embedded, Scan};
