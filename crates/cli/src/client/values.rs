//! An entry's value, for a terminal or a pipe.

use anyhow::Result;
use cliplog_formats::Format;
use cliplog_protocol::model::{EntryId, Value, Window};
use cliplog_protocol::{Reason, call};

use super::link::Link;
use crate::exit::reason_of;

/// With no format, its text where it has one, and else its richest.
pub fn value_of(link: &mut Link, id: EntryId, format: Option<Format>) -> Result<Value> {
    match link.call(call::EntryValue(id, format.unwrap_or(Format::Text))) {
        Err(error) if format.is_none() && reason_of(&error) == Some(Reason::FormatUnavailable) => {
            let detail = link.call(call::Entry(id, Window { characters: 0, ..Window::WHOLE }))?;
            let Some(richest) = detail.formats.last() else { return Err(error) };
            link.call(call::EntryValue(id, richest.format))
        }
        value => value,
    }
}
