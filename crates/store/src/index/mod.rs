//! The search index: tantivy segments that are written once and never changed.
//!
//! Each segment covers one stretch of the order of copying, and redb lists them. A change within a
//! stretch drops its segment in the same transaction. Searches scan whatever no segment covers, so
//! the index can lag, or be lost, and no result changes.

mod build;
mod file;
mod manifest;
mod postings;
mod schema;
mod segment;

use cliplog_formats::Kind;

pub(crate) use build::Builds;
pub(crate) use manifest::{Segments, Stretch};
pub(crate) use segment::{Doc, Segment};

use crate::search::Audience;
use crate::{Entry, Snapshot};

/// Says how entries read, which the store cannot know.
pub trait Lens {
    /// Changes whenever an entry could read differently. Segments of another edition are not used.
    fn edition(&self) -> u64;

    /// One document, or one for each audience where they see different things.
    fn documents(&self, snapshot: &Snapshot, entry: &Entry) -> Vec<Document>;
}

pub struct Document {
    /// `None` for everyone.
    pub audience: Option<Audience>,
    pub text: String,
    pub kind: Kind,
    /// Further values to find the entry by. They may collide.
    pub keys: Vec<u32>,
}
