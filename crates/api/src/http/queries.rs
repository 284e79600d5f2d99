//! The query strings of the routes that have their own.

use cliplog_formats::Format;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Reading {
    /// The richest on offer, where none is given.
    pub format: Option<Format>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Paging {
    #[schemars(range(min = 1))]
    pub limit: Option<usize>,
    /// nextCursor of the page before.
    pub cursor: Option<String>,
}
