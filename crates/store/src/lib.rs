//! The history: a sealed log of events in redb, its projections, and a disposable search index.
//!
//! Read through a [`Snapshot`] and write through a [`Batch`]. `docs/formats.md` has the format.

mod batch;
mod blobs;
pub mod disk;
mod entry;
mod error;
mod event;
mod index;
mod keys;
mod projection;
mod retention;
pub mod search;
mod slots;
mod snapshot;
mod store;
mod tables;
mod verify;

pub use batch::{Batch, Parts, Provenance};
pub use entry::{EARLIER_LIMIT, EarlierValue, Entry, EntryId, Part, Position};
pub use error::{Error, Result};
pub use event::{BlobId, Change, Event, Micros, Origin, Shelf};
pub use index::{Document, Lens};
pub use keys::MasterKey;
pub use retention::Retention;
pub use snapshot::Snapshot;
pub use store::{Store, now};
pub use tables::{Mode, Reader};
pub use verify::Report;
