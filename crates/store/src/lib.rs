//! The history: a sealed log of events in redb, its projections, and a disposable search index.
//!
//! Read through a [`Snapshot`] and write through a [`Batch`]. `docs/formats.md` has the format.
//! Each module uses only those declared above it.

mod error;

mod clock;

pub mod disk;

mod sealing;

mod log;

mod index;

pub mod search;

mod store;

mod rescue;

#[doc(hidden)]
pub mod fuzzing;

pub use clock::{Micros, Moment, SteadyClock, WallClock, now};
pub use error::{Error, Result};
pub use index::Document;
pub use log::{
    Actor, AppFormat, Batch, BlobId, Change, Copies, Derivation, Derived, Device, EARLIER_LIMIT,
    EarlierValue, Entry, EntryId, Event, GlobalId, Mode, Origin, Part, Parts, Position, Provenance, Reader,
    Retention, Shelf, Stamp, Tracking, Unshared, VectorEditions, Writing, is_large_share,
};
pub use rescue::Salvage;
pub use sealing::MasterKey;
pub use store::{LOOSE_LIMIT, Lens, Opening, Progress, Reclaim, Report, Snapshot, Store, loose_weight};
