use cliplog_formats::Kind;
use serde::{Deserialize, Serialize};

use super::{EntryId, is_false};
use crate::time::Span;

#[derive(Serialize, Deserialize)]
pub enum Selection {
    Matching(String),
    Last(Span),
    All,
}

/// Which entries to forget. Each part that is given narrows it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Filter {
    /// Only these, where there are any.
    pub ids: Vec<EntryId>,
    pub matching: Option<String>,
    pub last: Option<Span>,
    pub kind: Option<Kind>,
    pub app: Option<String>,
    pub until: Option<String>,
    pub takes_pins: bool,
}

impl From<Selection> for Filter {
    fn from(selection: Selection) -> Self {
        match selection {
            Selection::Matching(text) => Self { matching: Some(text), takes_pins: true, ..Self::default() },
            Selection::Last(span) => Self { last: Some(span), ..Self::default() },
            Selection::All => Self { takes_pins: true, ..Self::default() },
        }
    }
}

/// What a filter would erase.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Chosen {
    pub ids: Vec<EntryId>,
    /// The pinned ones among them.
    pub pinned: Vec<EntryId>,
    /// The pinned entries that match, and are left out.
    pub spared: Vec<EntryId>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Forgotten {
    pub forgotten: usize,
    /// Other entries that hold the text of one that was forgotten.
    pub still_in: Vec<EntryId>,
}

/// One of `max_size`, `max_entries` and `max_age`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limit {
    pub name: String,
    /// Such as `6 minutes`.
    pub read_as: String,
    /// It would erase much of the history, and erases nothing until `prune`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub waiting: bool,
}

/// What the limits would erase, or have erased.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pruning {
    pub limits: Vec<Limit>,
    pub entries: u64,
    pub over_the_limits: usize,
    pub erased: usize,
}
