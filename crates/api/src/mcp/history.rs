//! The tools over the history and the variables.

use cliplog_formats::Format;
use cliplog_service::model::{EntryId, Room, VariableSummary, Window, Writing};
use cliplog_service::{Error, Guest, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{live, reply};

pub(super) const SEARCH_ROOM: Room = Room { entries: 50, characters: 800 };
const EARLIER_ROOM: Room = Room { entries: 5, characters: 800 };
const VALUE_CHARACTERS: usize = 20_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GetEntry {
    id: EntryId,
    /// Characters to skip: a textOffset or nextOffset.
    offset: Option<usize>,
}

impl GetEntry {
    pub fn run(self, guest: &Guest) -> Result<Value> {
        let window =
            Window { offset: self.offset.unwrap_or(0), characters: VALUE_CHARACTERS, earlier: EARLIER_ROOM };
        let entry = guest.entry(self.id, window)?;
        let has_image =
            window.offset == 0 && entry.formats.iter().any(|stored| stored.format == Format::Image);
        // An image that does not decode still has an entry to tell of.
        Ok(match has_image.then(|| live::fit(&guest.entry_value(self.id, Format::Image)?)) {
            Some(Ok(image)) => reply::picture(&image, json!(entry)),
            _ => reply::structured(entry),
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Variables {
    pub variables: Vec<VariableSummary>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GetVariable {
    name: String,
    /// Characters to skip: a nextOffset.
    offset: Option<usize>,
}

impl GetVariable {
    pub fn run(self, guest: &Guest) -> Result<Value> {
        guest.variable(&self.name, self.offset.unwrap_or(0), VALUE_CHARACTERS).map(reply::structured)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Set {
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct WasSet {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<EntryId>,
    length: usize,
}

impl Set {
    pub fn run(self, guest: &Guest) -> Result<Value> {
        let length = self.text.chars().count();
        if length == 0 {
            return Err(Error::invalid("text", "it is empty"));
        }
        let id = guest.write(Writing::Value(Format::Text, self.text.into()))?.entry_id;
        Ok(reply::structured(WasSet { id, length }))
    }
}
