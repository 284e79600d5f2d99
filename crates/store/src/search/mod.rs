//! Searching. The index only proposes entries; each is then checked as the searcher sees it.

mod query;

mod filters;

mod tally;

mod meaning;

mod words;

mod prefetch;

mod walk;

pub use cliplog_text::Pattern;
pub use query::{Face, Hints, Hit, Query, Rank};
pub(crate) use walk::search;

pub use crate::index::Audience;
