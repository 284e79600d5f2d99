//! The search index: tantivy segments that are written once and never changed.
//!
//! Each segment covers one stretch of the order of copying, and redb lists them. A change within a
//! stretch drops its segment in the same transaction. Searches scan whatever no segment covers, so
//! the index can lag, or be lost, and no result changes.

mod builds;

mod document;

pub(crate) mod sealed_file;

mod phrases;

mod plan;

mod postings;

mod schema;

mod vectors;

mod segment;

mod substrings;

mod words;

mod writer;

mod files;

pub(crate) use builds::Builds;
pub use document::{Audience, Document};
pub(crate) use files::{Index, is_index_file};
pub(crate) use plan::plan;
pub(crate) use schema::full_edition;
pub(crate) use segment::{Doc, Docs, Segment};
