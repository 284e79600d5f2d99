//! What a search asks, and what it gets.

use std::ops::RangeInclusive;

use cliplog_formats::Kind;
use cliplog_text::Pattern;
use serde::{Deserialize, Serialize};

use crate::clock::Micros;
use crate::index::Audience;
use crate::log::{Entry, Position};

pub struct Query<'a> {
    pub pattern: &'a Pattern,
    pub audience: Audience,
    /// The edition of the lens through which `face` sees entries.
    pub edition: u64,
    /// An entry as the audience sees it, or `None` where it sees nothing.
    pub face: FaceOf<'a>,
    pub within: RangeInclusive<Position>,
    pub kind: Option<Kind>,
    /// Any part of the application's name.
    pub app: Option<&'a str>,
    pub pinned: Option<bool>,
    /// The rank of the last hit of the page before.
    pub after: Option<Rank>,
}

/// What lets the index pass over more entries. The query's `face` must rule the same ones out.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    /// A hit has been copied at this time or before.
    pub copied_by: Option<Micros>,
    /// A hit's document has this key.
    pub key: Option<u32>,
    /// No hidden entry is a hit.
    pub skips_hidden: bool,
    /// The query's `face` without its filters. Scores by meaning go by all that the audience may see.
    pub unfiltered_face: Option<FaceOf<'a>>,
}

type FaceOf<'a> = &'a dyn Fn(&Entry) -> Option<Face>;

/// An entry as the searcher sees it, which for a guest may be masked.
#[derive(Clone)]
pub struct Face {
    pub text: String,
    pub kind: Kind,
}

/// Hits come in falling order of this. Only `words` and `meaning` set more than the position.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rank {
    pub(super) with_typos: bool,
    pub(super) score: u32,
    pub(super) position: Position,
}

pub struct Hit {
    pub entry: Entry,
    pub face: Face,
    /// The byte of the face's text where the first match starts.
    pub start: usize,
    pub rank: Rank,
}
