//! The events in redb, and the tables that follow from them.

mod event;

mod format1;

mod codec;

mod entry;

mod limits;

mod tables;

mod projection;

mod reader;

mod blobs;

mod segments;

mod vectors;

mod ageing;

mod retention;

mod unshared;

mod batch;

mod merging;

mod marks;

mod replay;

pub use batch::{Batch, Parts, Provenance};
pub use entry::{Derived, EARLIER_LIMIT, EarlierValue, Entry, Position};
pub use event::{
    Actor, AppFormat, BlobId, Change, Derivation, Device, EntryId, Event, GlobalId, Origin, Part, Shelf,
    Stamp,
};
pub use limits::Retention;
pub use merging::Copies;
pub use reader::Reader;
pub(crate) use replay::{Readiness, prepare};
pub use retention::is_much;
pub(crate) use segments::{SegmentRecord, Stretch};
pub(crate) use tables::{EVENT_HOLDER, Reading, Tables, chunk_key, is_mid_replay};
pub use tables::{Mode, Tracking, VectorEditions, Writing};
pub use unshared::Unshared;
