//! The log as callers see it, and the notes that go into it beside the changes. None holds content.

use std::time::Duration;

use cliplog_store::{Batch, Change, EntryId, Event, Micros, Origin, Shelf, Snapshot};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::model::Happening;
use crate::search::parse_mark;
use crate::time::timestamp;
use crate::{Caller, Error, Owner, Result};

const IDS_PER_NOTE: usize = 1000;
const PENDING_READS: usize = 256;
const EVENTS_PER_CALL: usize = 200;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Note {
    Cleared {
        client: Option<String>,
    },
    /// `shown` are those that guests could see.
    Forgotten {
        count: usize,
        shown: Vec<EntryId>,
    },
    Removed {
        what: String,
        private: bool,
    },
    RuleFailed {
        problem: String,
        entry: EntryId,
    },
    Read {
        client: String,
        what: String,
        entries: Vec<EntryId>,
    },
    Paused,
    Resumed,
    AccessChanged,
}

impl Note {
    pub fn forgotten(count: usize, mut shown: Vec<EntryId>) -> Self {
        shown.truncate(IDS_PER_NOTE);
        Self::Forgotten { count, shown }
    }

    pub fn log(&self, batch: &mut Batch) -> Result<()> {
        Ok(batch.note(&serde_json::to_vec(self).map_err(Error::storage)?)?)
    }
}

/// Reads that wait to be logged together, so that no read waits for the disk.
#[derive(Default)]
pub(crate) struct Reads(Mutex<Vec<(String, String, Vec<EntryId>)>>);

impl Engine {
    pub fn flush_reads(&self) {
        let reads = std::mem::take(&mut *self.reads.0.lock());
        let log = |batch: &mut Batch| {
            reads
                .iter()
                .cloned()
                .try_for_each(|(client, what, entries)| Note::Read { client, what, entries }.log(batch))
        };
        if !reads.is_empty()
            && let Err(error) = self.store.write(log)
        {
            tracing::warn!("reads cannot be logged: {error}");
        }
    }
}

impl Caller {
    pub(crate) fn note_read(&self, what: &str, ids: Vec<EntryId>) {
        let Some(client) = &self.guest else { return };
        let mut reads = self.engine.reads.0.lock();
        let is_open = |read: &&mut (String, String, Vec<_>)| {
            read.0 == *client && read.1 == what && read.2.len() < IDS_PER_NOTE
        };
        match reads.iter_mut().find(is_open) {
            Some((_, _, known)) => {
                known.extend(Vec::from_iter(ids.into_iter().filter(|id| !known.contains(id))))
            }
            None => reads.push((client.clone(), what.to_owned(), ids)),
        }
        let pending = reads.len();
        drop(reads);
        match pending {
            PENDING_READS.. => self.engine.flush_reads(),
            _ => self.engine.chores.raise(),
        }
    }

    /// A mark of now, from which [`Self::events`] can go on.
    pub fn mark(&self) -> String {
        self.engine.store.mark().to_string()
    }

    /// The next events after a mark or an event's id, and the mark to go on from.
    pub fn events(
        &self,
        after: &str,
        wait: Duration,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(Vec<Happening>, String)> {
        let after = parse_mark("Last-Event-ID", after)?;
        let attempt = || -> Result<(Vec<Happening>, Micros)> {
            let (snapshot, mut events, mut reached) = (self.engine.store.snapshot()?, Vec::new(), after);
            for event in snapshot.events_after(after)? {
                let event = event?;
                reached = event.at;
                events.extend(self.describe(&snapshot, &event).filter(|happening| happening.what != "read"));
                if events.len() == EVENTS_PER_CALL {
                    break;
                }
            }
            Ok((events, reached))
        };
        let (events, reached) =
            self.wait_for(wait, is_cancelled, attempt, |(events, _)| !events.is_empty())?;
        Ok((events, reached.to_string()))
    }

    /// `None` for what this caller may not know of.
    fn describe(&self, snapshot: &Snapshot, event: &Event) -> Option<Happening> {
        let (mut entry_ids, mut client, mut detail) = (Vec::from_iter(event.change.entry()), None, None);
        let mut is_private =
            entry_ids.iter().any(|&id| !matches!(snapshot.entry(id), Ok(Some(entry)) if !entry.hidden));
        let mut privately = |what| {
            is_private = true;
            what
        };
        let what = match event.change {
            Change::Added { origin, .. } | Change::CopiedAgain { origin, .. } => match origin {
                Origin::Copied => "copied",
                Origin::Written => "written",
                Origin::Imported => "imported",
            },
            Change::Edited { .. } => "edited",
            Change::Pinned { pinned, .. } => {
                if pinned {
                    "pinned"
                } else {
                    "unpinned"
                }
            }
            Change::Hidden { hidden, .. } => privately(if hidden { "hidden" } else { "unhidden" }),
            Change::Recognised { .. } => "recognised",
            Change::Expires { at, .. } => {
                detail = Some(timestamp(at).to_string());
                privately("expires")
            }
            Change::Defined { shelf, name, .. } => {
                let prefix = match shelf {
                    Shelf::Settings => return None,
                    Shelf::Variables => "variable ",
                    Shelf::Secrets => privately("secret "),
                    Shelf::SharedRules => "",
                    Shelf::OwnerRules => privately(""),
                };
                detail = Some(format!("{prefix}{}", snapshot.label(name)?));
                "defined"
            }
            Change::Noted { body } => match serde_json::from_slice(&snapshot.blob(body).ok()?).ok()? {
                Note::Cleared { client: by } => {
                    client = by;
                    "cleared"
                }
                Note::Forgotten { count, shown } => {
                    detail = (count > shown.len() && !self.is_guest()).then(|| format!("{count} in all"));
                    entry_ids = shown;
                    if entry_ids.is_empty() { privately("forgotten") } else { "forgotten" }
                }
                Note::Removed { what, private } => {
                    detail = Some(what);
                    if private { privately("removed") } else { "removed" }
                }
                Note::RuleFailed { problem, entry } => {
                    (detail, entry_ids) = (Some(problem), Vec::from_iter((entry > 0).then_some(entry)));
                    privately("rule-failed")
                }
                Note::Read { client: by, what, entries } => {
                    (client, detail, entry_ids) = (Some(by), Some(what), entries);
                    privately("read")
                }
                Note::Paused => privately("paused"),
                Note::Resumed => privately("resumed"),
                Note::AccessChanged => privately("api-changed"),
            },
        };
        let (id, at, what) = (event.at.to_string(), timestamp(event.at), what.to_owned());
        (!is_private || !self.is_guest()).then_some(Happening { id, at, what, entry_ids, client, detail })
    }
}

impl Owner {
    /// The last `count` events, or the last reads by guests, oldest first.
    pub fn log(&self, reads: bool, count: usize) -> Result<Vec<Happening>> {
        self.engine.settle();
        self.engine.flush_reads();
        let snapshot = self.engine.store.snapshot()?;
        let events: Box<dyn Iterator<Item = _>> = if reads {
            Box::new(snapshot.notes()?.rev())
        } else {
            Box::new(snapshot.events_after(Micros::MIN)?.rev())
        };
        let described = events.filter_map(|event| self.describe(&snapshot, &event.ok()?));
        let mut log =
            Vec::from_iter(described.filter(|happening| (happening.what == "read") == reads).take(count));
        log.reverse();
        Ok(log)
    }
}
