//! The lines of `search --menu`, and telling one from whatever else a launcher prints.

use anyhow::{Result, bail};
use cliplog_protocol::model::{EntryId, Room, Summary};
use cliplog_protocol::{Error, Pattern, call};

use crate::client::Link;
use crate::exit::NothingFound;
use crate::terminal::{one_line, runs};

pub const ROOM: Room = Room { characters: 4000, ..Room::WHOLE };
const LINE_LENGTH: usize = 200;
/// Spaces, since fuzzel draws a tab as a box.
const GAP: &str = "  ";

pub fn line(entry: &Summary) -> String {
    let text = String::from_iter(runs(entry, &Pattern::ANY).into_iter().map(|(run, _)| run));
    format!("{}{GAP}{}", entry.id, String::from_iter(text.chars().take(LINE_LENGTH)))
}

/// A launcher prints what was typed where no line matches, and that may start with a number too.
pub fn entry_of(link: &mut Link, printed: &str) -> Result<EntryId> {
    let chosen = printed.lines().map(str::trim).find(|line| !line.is_empty());
    // A launcher that is dismissed prints nothing.
    let chosen = chosen.ok_or(NothingFound)?;
    let parts = chosen.split_once(GAP).and_then(|(id, text)| Some((id.parse().ok()?, text)));
    if let Some((id, text)) = parts {
        for masks in [true, false] {
            if shows_as(link, id, chosen, text, masks)? {
                return Ok(id);
            }
        }
    }
    bail!("that is not a line of `cliplog search --menu`, so nothing was copied")
}

/// Whether the menu could have printed `chosen` for this entry. `text` is that line without its id.
fn shows_as(link: &mut Link, id: EntryId, chosen: &str, text: &str, masks: bool) -> Result<bool> {
    let mut listed = |room| -> Result<Summary> {
        Ok(link.list(call::List(vec![id], room), masks)?.pop().ok_or(Error::no_entry(id))?)
    };
    let entry = listed(ROOM)?;
    if line(&entry).trim() == chosen {
        return Ok(true);
    }
    // A search shows a long entry from near its match on.
    let name = entry.name.map_or(String::new(), |name| format!("{}: ", one_line(&name)));
    let excerpt = text.strip_prefix(&name).and_then(|text| text.strip_prefix('…'));
    match excerpt.filter(|excerpt| entry.truncated && !excerpt.is_empty()) {
        Some(excerpt) => Ok(one_line(&listed(Room::WHOLE)?.text).contains(excerpt)),
        None => Ok(false),
    }
}
