use cliplog_formats::{Format, Kind};
use cliplog_text::{Pattern, regex_problem};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EntryId, is_false, is_zero};
use crate::error::{Error, Result};

const QUERY_LIMIT: usize = 1000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Substring,
    Words,
    Regex,
    Meaning,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Search {
    /// Omit for the latest copies.
    pub query: Option<String>,
    /// substring: literal, newest first (default). words: any order, allows typos, best first. meaning: query describes it.
    pub mode: Option<Mode>,
    /// Default 20.
    #[schemars(range(min = 1))]
    pub limit: Option<usize>,
    pub kind: Option<Kind>,
    /// Part of the source application's name.
    pub app: Option<String>,
    /// The site that a copy came from or links to, such as example.org.
    pub site: Option<String>,
    /// Part of the name of the device that it was copied on. No tool lists it, which saves a model tokens.
    #[schemars(skip)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    pub pinned: Option<bool>,
    /// A date, an RFC 3339 time, today, yesterday, or a span back such as 2h.
    pub since: Option<String>,
    /// As since; a date includes its whole day.
    pub until: Option<String>,
    /// nextCursor of the page before.
    pub cursor: Option<String>,
    /// latest of an earlier result: only copies made since.
    pub after: Option<String>,
    /// Wait this long, at most 50, for a new copy.
    #[schemars(range(min = 0))]
    pub wait_seconds: Option<f64>,
}

impl Search {
    pub const DEFAULT_LIMIT: usize = 20;

    pub fn pattern(&self) -> Result<Pattern> {
        let query = self.query.as_deref().unwrap_or_default();
        if query.chars().nth(QUERY_LIMIT).is_some() {
            return Err(Error::invalid("query", format!("it is over the limit of {QUERY_LIMIT} characters")));
        }
        match self.mode.unwrap_or_default() {
            Mode::Substring => Ok(Pattern::substring(query)),
            Mode::Words => Ok(Pattern::words(query)),
            Mode::Meaning => Ok(Pattern::meaning(query)),
            Mode::Regex => {
                Pattern::regex(query).map_err(|error| Error::invalid("query", regex_problem(&error)))
            }
        }
    }
}

/// How much of a result a transport can carry.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Room {
    pub entries: usize,
    /// For each text.
    pub characters: usize,
}

impl Room {
    pub const WHOLE: Self = Self { entries: 200, characters: usize::MAX };
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub entries: Vec<Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// A mark of now, for `after`.
    pub latest: String,
    /// What the clipboard holds, where that is no entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clipboard: Option<NoEntry>,
    /// The time, with the user's offset, which dates in `since` and `until` go by.
    #[serde(default)]
    pub now: String,
    /// Where nothing is found, recording is paused, or the embedding model has failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NoEntry {
    Empty,
    Withheld,
    Unrecorded,
    Unavailable,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub id: EntryId,
    pub kind: Kind,
    pub text: String,
    /// Characters in the whole text.
    pub length: usize,
    #[serde(default, skip_serializing_if = "is_false")]
    pub truncated: bool,
    /// Characters before `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_offset: Option<usize>,
    #[schemars(with = "String")]
    pub copied_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
    /// The page that a browser's copy came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_url: Option<String>,
    /// The other device that it was copied on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub pinned: bool,
    /// What the owner calls this pin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub current: bool,
    /// Only ever set for the owner.
    #[serde(default, skip_serializing_if = "is_false")]
    #[schemars(skip)]
    pub hidden: bool,
    /// Guests may read it with its credentials. Only ever set for the owner.
    #[serde(default, skip_serializing_if = "is_false")]
    #[schemars(skip)]
    pub allowed: bool,
    /// A credential in it was replaced.
    #[serde(default, skip_serializing_if = "is_false")]
    pub masked: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Detail {
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    #[schemars(with = "String")]
    pub first_copied_at: Timestamp,
    pub copy_count: u64,
    pub formats: Vec<StoredFormat>,
    /// Newest first.
    pub earlier_values: Vec<Earlier>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoredFormat {
    pub format: Format,
    pub bytes: usize,
    pub representation_id: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Earlier {
    pub text: String,
    pub length: usize,
    #[serde(default, skip_serializing_if = "is_false")]
    pub truncated: bool,
    /// A credential in it was replaced.
    #[serde(default, skip_serializing_if = "is_false")]
    pub masked: bool,
    #[schemars(with = "String")]
    pub replaced_at: Timestamp,
    pub representation_id: String,
}

/// Which part of an entry's text to give, and how much of its earlier values.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Window {
    pub offset: usize,
    pub characters: usize,
    pub earlier: Room,
}

impl Window {
    pub const WHOLE: Self = Self { offset: 0, characters: usize::MAX, earlier: Room::WHOLE };
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Amendment {
    pub text: Option<String>,
    pub pinned: Option<bool>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Happening {
    /// Orders events, and resumes a stream.
    pub id: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// `copied`, `written`, `imported`, `edited`, `pinned`, `unpinned`, `recognised`, `forgotten`, `cleared`,
    /// `defined` or `removed`. The owner sees more.
    #[serde(rename = "type")]
    pub what: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entry_ids: Vec<EntryId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub added: usize,
    pub already_there: usize,
    /// How many were left out for a forget trigger or an ignored application.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub withheld: usize,
    /// How many entries the limits then erased.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub evicted: usize,
    /// Line numbers, each with what is wrong.
    pub refused: Vec<(usize, String)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    pub entries: usize,
    /// How many entries, variables and secrets cannot be read, and are left out.
    pub damaged: usize,
    pub next_cursor: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rescued {
    pub entries: u64,
    /// Those among them that lack a format or an earlier value.
    pub incomplete: u64,
    pub lost: u64,
    /// The count of the entries is lost too, so `lost` goes by the keys that are in use.
    pub lost_is_estimate: bool,
    /// An entry may be as it was before its latest edit, pin or hiding.
    pub may_be_outdated: bool,
    /// Variables, secrets and rules.
    pub definitions: u64,
    pub definitions_lost: u64,
    pub secrets_left_out: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub sound: bool,
    pub entries: u64,
    pub events: u64,
    pub blobs: u64,
    pub damaged_entries: Vec<EntryId>,
    pub damaged_others: u64,
    pub mismatches: u64,
    pub damaged_segments: u64,
}
