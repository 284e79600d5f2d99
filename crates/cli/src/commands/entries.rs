//! `show`, `edit`, `pin`, `hide` and `allow`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cliplog_formats::Format;
use cliplog_protocol::model::{Amendment, Arrangement, Detail, EntryId, Window};
use cliplog_protocol::{Reason, call};

use crate::arguments::{Ids, Pin};
use crate::client::{self, Link};
use crate::exit::reason_of;
use crate::terminal::{block, local_time, one_line, print, print_json, tell};

pub fn show(id: EntryId, format: Option<Format>, output: Option<PathBuf>, json: bool) -> Result<()> {
    let mut link = Link::open()?;
    if let Some(format) = format {
        let value = link.call(call::EntryValue(id, format))?;
        return super::clipboard::output_value(format, &value.bytes, output);
    }
    let detail = link.call(call::Entry(id, Window::WHOLE))?;
    if json {
        return Ok(print_json(&detail)?);
    }
    let entry = &detail.summary;

    let formats = Vec::from_iter(
        detail.formats.iter().map(|stored| format!("{} ({} bytes)", stored.format, stored.bytes)),
    );
    let page =
        entry.source_url.as_ref().map(|address| format!("From: {}\n", one_line(address))).unwrap_or_default();
    print(format_args!(
        "Entry {id}: {}\n{page}Formats: {}\n\n{}",
        facts_of(&detail).join(", "),
        formats.join(", "),
        block(&entry.text)
    ))?;
    for earlier in &detail.earlier_values {
        print(format_args!("\nUntil {}:\n{}", local_time(earlier.replaced_at), block(&earlier.text)))?;
    }
    Ok(())
}

fn facts_of(detail: &Detail) -> Vec<String> {
    let entry = &detail.summary;
    let mut facts = vec![entry.kind.to_string(), format!("copied {}", local_time(entry.copied_at))];
    facts.extend(entry.app.as_ref().map(|app| format!("in {}", one_line(app))));
    facts.extend(entry.device.as_ref().map(|device| format!("on {}", one_line(device))));
    facts.extend((detail.copy_count > 1).then(|| format!("{} times", detail.copy_count)));
    facts.extend(entry.name.as_ref().map(|name| format!("named {}", one_line(name))));
    let flags = [
        (entry.pinned, "pinned"),
        (entry.hidden, "hidden"),
        (entry.allowed, "allowed"),
        (entry.current, "on the clipboard"),
    ];
    facts.extend(flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, flag)| flag.to_owned()));
    facts
}

pub fn edit(id: EntryId, text: Option<String>) -> Result<()> {
    match client::edit(&mut Link::open()?, id, text) {
        // As with `copy`, it is no failure that a forget trigger did its work.
        Err(error) if reason_of(&error) == Some(Reason::ContentWithheld) => {
            tell("a forget trigger matches the new text, so it is not stored and the entry is as it was");
            Ok(())
        }
        outcome => outcome,
    }
}

pub fn pin(Pin { ids: Ids { ids }, name, position }: Pin) -> Result<()> {
    ensure!(name.is_none() || ids.len() == 1, "a name is for one entry; give one id");
    let mut link = Link::open()?;
    for (before, id) in ids.into_iter().enumerate() {
        let position = position.map(|first| first.get().saturating_add(before));
        link.call(call::Arrange(id, Arrangement { name: name.clone(), position, in_place_of: None }))?;
    }
    Ok(())
}

pub fn unpin(Ids { ids }: Ids) -> Result<()> {
    let mut link = Link::open()?;
    for id in ids {
        link.call(call::Amend(id, Amendment { pinned: Some(false), text: None }))?;
    }
    Ok(())
}

pub fn hide(Ids { ids }: Ids, hidden: bool) -> Result<()> {
    let mut link = Link::open()?;
    for id in ids {
        link.call(call::Hide(id, hidden))?;
    }
    Ok(())
}

pub fn allow(Ids { ids }: Ids, allowed: bool) -> Result<()> {
    let mut link = Link::open()?;
    for id in ids {
        let is_seen = link.call(call::Allow(id, allowed))?;
        if allowed && !is_seen {
            tell(format_args!(
                "entry {id} is hidden, so assistants see none of it until `cliplog unhide {id}`"
            ));
        }
    }
    Ok(())
}
