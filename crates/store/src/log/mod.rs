//! The events in redb, and the tables that follow from them.

mod event;

mod format1;

mod codec;

mod position;

mod entry;

mod limits;

mod tables;

mod counters;

mod projection;

mod reader;

mod holders;

mod shelves;

mod blobs;

mod segments;

mod vectors;

mod ageing;

mod retention;

mod unshared;

mod batch;

mod changes;

mod merging;

mod marks;

mod replay;

mod migration;

mod consistency;

pub use batch::Batch;
pub use changes::{Parts, Provenance};
pub(crate) use counters::is_mid_replay;
pub use counters::{Tracking, VectorEditions};
pub use entry::{Derived, EARLIER_LIMIT, EarlierValue, Entry};
pub use event::{
    Actor, AppFormat, BlobId, Change, Derivation, Device, EntryId, Event, GlobalId, Origin, Part, Shelf,
    Stamp,
};
pub use limits::Retention;
pub use merging::Copies;
pub(crate) use migration::{Readiness, prepare};
pub use position::Position;
pub(crate) use position::{intersect, overlap};
pub use reader::Reader;
pub use retention::is_large_share;
pub(crate) use segments::{SegmentRecord, Stretch};
pub(crate) use tables::{EVENT_HOLDER, Reading, Tables, chunk_key};
pub use tables::{Mode, Writing};
pub use unshared::Unshared;
