//! The log as callers read it, and the notes that they add.

use cliplog_protocol::Result;
use cliplog_protocol::model::Happening;
use cliplog_protocol::time::timestamp;
use cliplog_store::{Actor, Batch, Change, Derivation, EntryId, Event, Micros, Origin, Shelf, Snapshot};

use super::cursors::parse_mark;
use super::definitions::load_variable;
use super::loading::is_hidden_in;
use super::log_notes::Note;
use super::state::History;
use crate::policy::{About, View};

const PENDING_READS: usize = 256;
const EVENTS_PER_CALL: usize = 200;
const READ: &str = "read";

impl History {
    pub fn note_read(&self, client: &str, what: &str, entries: Vec<EntryId>) {
        if self.reads.add(client, what, entries) >= PENDING_READS {
            self.flush_reads();
        } else {
            self.signals.indexing.raise();
        }
    }

    pub fn flush_reads(&self) {
        let reads = self.reads.take();
        if reads.is_empty() {
            return;
        }
        let log = |batch: &mut Batch| reads.into_iter().try_for_each(|read| Note::Read(read).log(batch));
        if let Err(error) = self.store.write(log) {
            tracing::warn!("reads cannot be logged: {error}");
        }
    }

    pub fn note_cleared(&self, actor: Actor, client: Option<String>) {
        if let Err(error) = self.change(actor, |batch| Ok(Note::Cleared { client }.log(batch)?)) {
            tracing::warn!("a clear cannot be logged: {error}");
        }
    }

    pub fn note_rule_failure(&self, problem: String, entry: Option<EntryId>) -> Result<()> {
        let note = Note::RuleFailed { problem, entry: entry.unwrap_or_default() };
        self.change(Actor::Owner, |batch| Ok(note.log(batch)?))
    }

    /// The next events after a mark or an event's id, and the mark to go on from.
    pub fn events(&self, view: &View, after: &str) -> Result<(Vec<Happening>, String)> {
        let mut reached = parse_mark("Last-Event-ID", after)?;
        let snapshot = self.store.snapshot()?;
        let mut events = Vec::new();
        for event in snapshot.events_after(reached)? {
            let event = event?;
            reached = event.at;
            if let Some(happening) = describe(view, &snapshot, &event)
                && happening.what != READ
            {
                events.push(happening);
            }
            if events.len() == EVENTS_PER_CALL {
                break;
            }
        }
        Ok((events, reached.to_string()))
    }

    /// The last `count` events, or the last reads by guests, oldest first.
    pub fn log(&self, view: &View, reads: bool, count: usize) -> Result<Vec<Happening>> {
        self.flush_reads();
        let snapshot = self.store.snapshot()?;
        let newest_first: Box<dyn Iterator<Item = _>> = if reads {
            Box::new(snapshot.notes()?.rev())
        } else {
            Box::new(snapshot.events_after(Micros::MIN)?.rev())
        };
        let described = newest_first.filter_map(|event| describe(view, &snapshot, &event.ok()?));
        let wanted = described.filter(|happening| (happening.what == READ) == reads);
        let mut log = Vec::from_iter(wanted.take(count));
        log.reverse();
        Ok(log)
    }
}

/// `None` for what the view does not show, and for what nobody is told of.
fn describe(view: &View, snapshot: &Snapshot, event: &Event) -> Option<Happening> {
    let mut happening = Happening {
        id: event.at.to_string(),
        at: timestamp(event.time()),
        what: String::new(),
        entry_ids: Vec::from_iter(event.change.entry()),
        client: None,
        detail: None,
    };
    let is_hidden = is_hidden_in(snapshot);
    let about_entry = |id| About::Entry(snapshot.entry(id).ok().flatten().map(Box::new));
    let (what, about) = match event.change {
        Change::Added { id, origin, .. } | Change::CopiedAgain { id, origin, .. } => match origin {
            Origin::Copied => ("copied", about_entry(id)),
            Origin::Written => ("written", about_entry(id)),
            Origin::Imported => ("imported", about_entry(id)),
            Origin::Synced { .. } => ("synced", about_entry(id)),
        },
        Change::Merged { id, .. } => ("synced", about_entry(id)),
        Change::Edited { id, .. } | Change::Superseded { id, .. } => ("edited", about_entry(id)),
        Change::Pinned { id, pinned: true } => ("pinned", about_entry(id)),
        Change::Pinned { id, pinned: false } => ("unpinned", about_entry(id)),
        Change::Recognised { id, .. } => ("recognised", about_entry(id)),
        Change::Hidden { hidden: true, .. } => ("hidden", About::OwnerOnly),
        Change::Hidden { hidden: false, .. } => ("unhidden", About::OwnerOnly),
        Change::Allowed { allowed: true, .. } => ("allowed", About::OwnerOnly),
        Change::Allowed { allowed: false, .. } => ("disallowed", About::OwnerOnly),
        Change::Derived { id, what: Derivation::RecognisedText, value } => match value {
            Some(_) => ("recognised", about_entry(id)),
            None => ("not-recognised", About::OwnerOnly),
        },
        Change::Expires { at, .. } => {
            happening.detail = Some(timestamp(at).to_string());
            ("expires", About::OwnerOnly)
        }
        Change::Defined { shelf, name, .. } => {
            let name = snapshot.label(name)?;
            let (detail, about) = match shelf {
                Shelf::Settings => return None,
                Shelf::Variables => {
                    let stored = load_variable(snapshot, &name).ok().flatten();
                    (format!("variable {name}"), About::Variable { name, stored, is_hidden: &is_hidden })
                }
                Shelf::Secrets => (format!("secret {name}"), About::OwnerOnly),
                Shelf::SharedRules => (name.clone(), About::Name(name)),
                Shelf::OwnerRules => (name, About::OwnerOnly),
            };
            happening.detail = Some(detail);
            ("defined", about)
        }
        Change::Noted { body } => {
            let note = serde_json::from_slice(&snapshot.blob(body).ok()?).ok()?;
            describe_note(note, &mut happening)
        }
        Change::Arranged { name: Some(_), .. } => ("arranged", About::OwnerOnly),
        // A tombstone has a note beside it, and a new pin's place its `Pinned`.
        Change::Forgotten { .. }
        | Change::Arranged { .. }
        | Change::Sourced { .. }
        | Change::Attached { .. }
        | Change::Derived { .. } => return None,
    };
    happening.what = what.to_owned();
    view.event(happening, about)
}

fn describe_note(note: Note, happening: &mut Happening) -> (&'static str, About<'static>) {
    match note {
        Note::Cleared { client } => {
            happening.client = client;
            ("cleared", About::Clipboard)
        }
        Note::Forgotten { count, shown } => {
            happening.entry_ids = shown;
            ("forgotten", About::Erasure(count))
        }
        Note::Removed { what, private } => {
            happening.detail = Some(what.clone());
            ("removed", if private { About::OwnerOnly } else { About::Name(what) })
        }
        Note::RuleFailed { problem, entry } => {
            happening.detail = Some(problem);
            if entry > 0 {
                happening.entry_ids.push(entry);
            }
            ("rule-failed", About::OwnerOnly)
        }
        Note::Read(read) => {
            happening.client = Some(read.client);
            happening.detail = Some(read.what);
            happening.entry_ids = read.entries;
            (READ, About::OwnerOnly)
        }
        Note::Paused => ("paused", About::OwnerOnly),
        Note::Resumed => ("resumed", About::OwnerOnly),
        Note::AccessChanged => ("api-changed", About::OwnerOnly),
    }
}
