//! How texts are compared. The store searches with this, and clients highlight with it.
//!
//! Each module uses only those declared above it.

pub mod fold;

pub mod pieces;

pub mod vector;

pub mod words;

pub mod meaning;

mod pattern;

pub use pattern::{Lookup, Pattern, regex_problem};
