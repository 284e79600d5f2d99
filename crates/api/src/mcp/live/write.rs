//! The tool that writes the clipboard.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use cliplog_formats::Format;
use cliplog_service::model::{EntryId, Writing, Written};
use cliplog_service::{Error, Guest, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::errors::no_history;
use crate::mcp::budget::Budget;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum WriteFormat {
    Text,
    Markdown,
    Html,
    Image,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Write {
    content: Option<String>,
    /// Of content. Default text; image takes a base64 PNG.
    format: Option<WriteFormat>,
    /// A history entry to put back as it is, unconverted.
    #[schemars(range(min = 1))]
    entry_id: Option<EntryId>,
    /// Empty the clipboard.
    clear: Option<bool>,
    /// Also pin it in the history.
    pin: Option<bool>,
}

impl Write {
    pub fn run(self, guest: &Guest, has_history: bool, budget: Budget) -> Result<Written> {
        let pins = self.pin == Some(true);
        if pins && !has_history {
            return Err(no_history("pin"));
        }
        if pins && self.clear == Some(true) {
            return Err(Error::invalid("pin", "a clear leaves nothing to pin"));
        }
        let mut written = guest.replace(self.into_writing(has_history)?)?;
        // A part of the old text could not undo the write.
        let is_over_budget = |text: &String| budget.bytes_of(text.as_bytes()) < text.len();
        if written.previous_content.as_ref().is_some_and(is_over_budget) {
            written.previous_content = None;
        }
        if pins {
            guest.pin_written(&mut written);
        }
        if !has_history {
            written.entry_id = None;
            written.previous_entry_id = None;
        }
        Ok(written)
    }

    fn into_writing(self, has_history: bool) -> Result<Writing> {
        let content = self.content.filter(|content| !content.is_empty());
        let clears = self.clear == Some(true);
        match (content, self.entry_id, clears) {
            (None, None, true) => Ok(Writing::Clear),
            (None, Some(_), false) if !has_history => Err(no_history("entryId")),
            (None, Some(id), false) => Ok(Writing::Entry(id)),
            (Some(content), None, false) => value(self.format.unwrap_or(WriteFormat::Text), content),
            _ => {
                let problem = "give exactly one of a content that is not empty, entryId and clear: true";
                Err(Error::invalid("", problem))
            }
        }
    }
}

fn value(format: WriteFormat, content: String) -> Result<Writing> {
    Ok(match format {
        WriteFormat::Text => Writing::Value(Format::Text, content.into()),
        WriteFormat::Markdown => Writing::Value(Format::Markdown, content.into()),
        WriteFormat::Html => Writing::Value(Format::Html, content.into()),
        WriteFormat::Image => {
            let png = BASE64_STANDARD.decode(content.trim());
            let png = png.map_err(|_| Error::invalid("content", "it is not base64"))?;
            Writing::Value(Format::Image, png.into())
        }
    })
}
