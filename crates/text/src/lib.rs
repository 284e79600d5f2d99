//! How texts are compared. The store searches with this, and clients highlight with it.

pub mod fold;
pub mod meaning;
mod pattern;
pub mod pieces;
pub mod vector;
pub mod words;

pub use pattern::{Lookup, Pattern, regex_problem};
