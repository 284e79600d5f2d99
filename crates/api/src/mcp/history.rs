//! The tools over the history and the variables.

use cliplog_formats::Format;
use cliplog_service::model::{EntryId, Room, Search, VariableSummary, Window, Writing};
use cliplog_service::{Error, Guest, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::budget::Budget;
use super::{live, reply};

const SEARCH_ROOM: Room = Room { entries: 50, characters: 800 };
const EARLIER_ROOM: Room = Room { entries: 5, characters: 800 };
const VALUE_CHARACTERS: usize = 20_000;
/// With less room for each, a page has fewer entries instead.
const SHORTEST_EXCERPT: usize = 100;
const LONGEST_LISTED_ADDRESS: usize = 120;

pub(super) fn search(
    guest: &Guest,
    search: &Search,
    budget: Budget,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Value> {
    let wanted = search.limit.unwrap_or(Search::DEFAULT_LIMIT).clamp(1, SEARCH_ROOM.entries);
    let characters =
        (budget.left() / wanted).clamp(SHORTEST_EXCERPT, SEARCH_ROOM.characters).min(budget.left());
    let room = Room { entries: wanted.min(budget.left() / characters), characters };
    let mut page = guest.search(search, room, is_cancelled)?;
    if budget.is_limited() {
        for address in page.entries.iter_mut().filter_map(|entry| entry.source_url.as_mut()) {
            shorten(address);
        }
    }
    Ok(reply::structured(page))
}

/// It ends where a part of the address does. The entry itself has all of it.
fn shorten(address: &mut String) {
    if address.len() > LONGEST_LISTED_ADDRESS {
        let start = &address[..address.floor_char_boundary(LONGEST_LISTED_ADDRESS)];
        address.truncate(start.rfind(['/', '?', '#']).unwrap_or(start.len()));
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum EntryFormat {
    Text,
    Markdown,
    Html,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GetEntry {
    id: EntryId,
    /// Characters to skip: a textOffset or nextOffset.
    offset: Option<usize>,
    /// Of text. markdown keeps the tables, lists and links of a rich entry.
    format: Option<EntryFormat>,
}

impl GetEntry {
    pub fn run(self, guest: &Guest, mut budget: Budget) -> Result<Value> {
        let characters = VALUE_CHARACTERS.min(budget.left());
        let window = Window { offset: self.offset.unwrap_or(0), characters, earlier: EARLIER_ROOM };
        let format = match self.format {
            None | Some(EntryFormat::Text) => None,
            Some(EntryFormat::Markdown) => Some(Format::Markdown),
            Some(EntryFormat::Html) => Some(Format::Html),
        };
        let mut entry = guest.entry_in(self.id, format, window)?;
        budget.spend_on(&mut entry.summary.text);
        for earlier in &mut entry.earlier_values {
            earlier.truncated |= budget.spend_on(&mut earlier.text);
        }
        let has_image =
            window.offset == 0 && entry.formats.iter().any(|stored| stored.format == Format::Image);
        if has_image {
            let image = guest.entry_value(self.id, Format::Image).and_then(|image| live::fit(&image));
            // An image that does not decode still has an entry to tell of.
            if let Ok(image) = image {
                return Ok(reply::picture(&image, json!(entry)));
            }
        }
        Ok(reply::structured(entry))
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Variables {
    pub variables: Vec<VariableSummary>,
}

pub(super) fn variables(guest: &Guest, mut budget: Budget) -> Result<Value> {
    let mut variables = guest.variables()?;
    for variable in &mut variables {
        variable.truncated |= budget.spend_on(&mut variable.preview);
    }
    Ok(reply::structured(Variables { variables }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GetVariable {
    name: String,
    /// Characters to skip: a nextOffset.
    offset: Option<usize>,
}

impl GetVariable {
    pub fn run(self, guest: &Guest, budget: Budget) -> Result<Value> {
        let characters = VALUE_CHARACTERS.min(budget.left());
        guest.variable(&self.name, self.offset.unwrap_or(0), characters).map(reply::structured)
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
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

impl Set {
    pub fn run(self, guest: &Guest) -> Result<Value> {
        let length = self.text.chars().count();
        if length == 0 {
            return Err(Error::invalid("text", "it is empty"));
        }
        let written = guest.write(Writing::Value(Format::Text, self.text.into()))?;
        Ok(reply::structured(WasSet { id: written.entry_id, length, warning: written.warning }))
    }
}
