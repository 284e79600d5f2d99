//! How texts are compared. The store searches with this, and clients highlight with it.

pub mod fold;
mod pattern;
pub mod pieces;
pub mod words;

pub use pattern::{Lookup, Pattern, regex_problem};
