//! Single entries: reading them, and changing them.

use std::ops::ControlFlow::{Break, Continue};

use cliplog_formats::{Content, Format, excerpt};
use cliplog_store::search::{Face, Pattern};
use cliplog_store::{EARLIER_LIMIT, Entry, EntryId, Snapshot};

use crate::model::{Amendment, Detail, Earlier, StoredFormat, Summary, Value, Window};
use crate::privacy::{Seen, View};
use crate::recorder::{Fate, Ticket};
use crate::time::timestamp;
use crate::{Caller, Error, Owner, Reason, Result};

/// Also gives the offset at which the text goes on.
pub(crate) fn summarise(
    snapshot: &Snapshot,
    entry: &Entry,
    face: &Face,
    offset: usize,
    characters: usize,
    current: Option<EntryId>,
) -> (Summary, Option<usize>) {
    let text = excerpt(&face.text, offset, characters);
    let summary = Summary {
        id: entry.id,
        kind: face.kind,
        text: text.text.to_owned(),
        length: text.length,
        truncated: text.is_cut(),
        text_offset: (text.offset > 0).then_some(text.offset),
        copied_at: timestamp(entry.copied_at),
        app: entry.app.and_then(|app| snapshot.label(app)),
        pinned: entry.pinned,
        current: current == Some(entry.id),
        hidden: entry.hidden,
    };
    (summary, text.next_offset)
}

fn stored_formats(view: &View, seen: &Seen) -> Vec<StoredFormat> {
    let describe = |value: &cliplog_formats::Representation| StoredFormat {
        format: value.format(),
        bytes: value.decode().map_or(value.bytes.len(), |text| text.len()),
        representation_id: view.id_of(value.format(), value),
    };
    seen.content.iter().map(describe).collect()
}

impl Caller {
    pub fn entry(&self, id: EntryId, window: Window) -> Result<Detail> {
        let fate = self.engine.settle().map(|(_, fate)| fate);
        let (view, snapshot) = (self.view(), self.engine.store.snapshot()?);
        let entry = view.entry(&snapshot, id)?;
        let seen = view.present(&snapshot, &entry)?;
        let current = self.current(fate, &snapshot)?.ok().map(|entry| entry.id);
        let (summary, next_offset) =
            summarise(&snapshot, &entry, &seen.face(&entry), window.offset, window.characters, current);
        let earlier = entry.earlier.iter().rev().take(window.earlier.entries).filter_map(|value| {
            let seen = view.earlier(&snapshot, &value.parts).ok()?;
            let (whole, poorest) = (seen.text(), seen.content.iter().next()?);
            let text = excerpt(&whole, 0, window.earlier.characters);
            Some(Earlier {
                text: text.text.to_owned(),
                length: text.length,
                truncated: text.is_cut(),
                replaced_at: timestamp(value.replaced_at),
                representation_id: view.id_of(poorest.format(), poorest),
            })
        });
        self.note_read("an entry", vec![id]);
        Ok(Detail {
            summary,
            next_offset,
            first_copied_at: timestamp(entry.first_copied_at),
            copy_count: entry.copy_count,
            formats: stored_formats(&view, &seen),
            earlier_values: earlier.collect(),
        })
    }

    pub fn entry_value(&self, id: EntryId, format: Format) -> Result<Value> {
        let (view, snapshot) = (self.view(), self.engine.store.snapshot()?);
        view.value(&view.present(&snapshot, &view.entry(&snapshot, id)?)?, format)
    }

    /// A value from the log, whatever the clipboard holds. HTML can also be had as Markdown.
    pub fn representation(&self, id: &str, as_markdown: bool) -> Result<Value> {
        let (entry, seen, format) = self.find_representation(id)?;
        let format = if as_markdown && format == Format::Html { Format::Markdown } else { format };
        self.note_read("an entry", vec![entry]);
        self.view().value(&seen, format)
    }

    pub(crate) fn find_representation(&self, id: &str) -> Result<(EntryId, Seen, Format)> {
        self.engine.settle();
        let (view, snapshot, mut found) = (self.view(), self.engine.store.snapshot()?, None);
        if let Some(key) = View::index_key(id) {
            view.each_match(&snapshot, &Pattern::key(key), |entry| {
                let named = |seen| view.format_with_id(&seen, id).map(|format| (entry.id, seen, format));
                found = view.values(&snapshot, &entry).find_map(named);
                if found.is_some() { Break(()) } else { Continue(()) }
            })?;
        }
        let hint = "Get the entry to see its representation ids.";
        found.ok_or_else(|| Error::new(Reason::NotFound, "The history has no such representation.", hint))
    }

    /// A new text keeps the old value as an earlier one, and replaces it on the clipboard too.
    pub fn amend(&self, id: EntryId, amendment: Amendment) -> Result<()> {
        let (view, held) = (self.view(), self.engine.settle());
        let content = amendment.text.map(Content::from_text);
        if let Some(content) = &content {
            self.check_value("text", Format::Text, content.size())?;
            if self.engine.holds_api_key(content) {
                return Err(Error::invalid("text", "it holds the API key, which is never stored"));
            }
        }
        let is_edited = self.engine.change(|batch| {
            let entry = view.entry(batch, id)?;
            if let Some(pinned) = amendment.pinned.filter(|&pinned| pinned != entry.pinned) {
                batch.pin(id, pinned)?;
            }
            let Some(content) = &content else { return Ok(false) };
            if view.is_guest() && view.present_text(batch, &entry)?.is_masked {
                return Err(Error::not_allowed("This entry holds a credential, so it cannot be edited."));
            }
            if entry.earlier.len() >= EARLIER_LIMIT {
                let message = format!("This entry has {EARLIER_LIMIT} earlier values, which is the limit.");
                return Err(Error::new(Reason::NotAllowed, message, "Copy the text as a new entry."));
            }
            let parts = batch.put(content)?;
            let differs = entry.parts != *parts;
            differs.then(|| batch.edit(id, parts, None)).transpose()?;
            Ok(differs)
        })?;
        if let (true, Some(content), Some((serial, Fate::Entry(current)))) = (is_edited, content, held)
            && current == id
            && self.engine.serve(content, Ticket::of(Fate::Entry(id)), self.author(), serial).is_ok()
        {
            self.tell_owner("changed the text on the clipboard");
        }
        Ok(())
    }
}

impl Owner {
    pub fn hide(&self, id: EntryId, hidden: bool) -> Result<()> {
        let view = self.view();
        self.engine.change(|batch| {
            if view.entry(batch, id)?.hidden != hidden {
                batch.hide(id, hidden)?;
            }
            Ok(())
        })
    }

    /// The text as a guest would get it, or `None` where nothing in it is masked.
    pub fn mask(&self, text: &str) -> Option<String> {
        let settings = self.engine.settings();
        settings.credentials.are_in(text).then(|| settings.credentials.mask(text).into_owned())
    }
}
