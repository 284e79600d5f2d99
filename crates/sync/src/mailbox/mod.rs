//! The carrier for devices that are never on together: files in a folder, in S3 or on WebDAV.
//!
//! A device writes files under its own name only, and changes none. Any of them may be late, cut, altered
//! or lost, so the writer keeps each until it is confirmed, and writes it again where it must.

pub(crate) mod files;

pub(crate) mod names;

mod collecting;

mod posting;

mod visit;

mod errors;

mod client;

pub(crate) use client::{Client, describe};
pub(crate) use visit::Visitor;
