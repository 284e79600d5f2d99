//! The two links between the parts: copies go to the history, and erasures come to the clipboard.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use cliplog_formats::{Content, RawValue};
use cliplog_protocol::model::EntryId;
use cliplog_protocol::time::Micros;
use cliplog_protocol::{Folders, Result};
use parking_lot::Mutex;

use crate::clipboard::{Clipboard, Connection, Intake};
use crate::embedding::Model;
use crate::history::History;
use crate::outcome::{Outcome, Ticket};
use crate::policy::{Arrival, LiveFacts, Policy, Verdict};

/// The parts of one running service, which its threads and callers share.
pub(crate) struct Joined {
    pub history: Arc<History>,
    pub clipboard: Clipboard,
    pub model: Model,
    /// `None` where the history is in memory only.
    pub(super) folders: Option<Folders>,
    /// The threads that recording needs, while they wait to start again.
    pub failed_workers: Mutex<BTreeSet<&'static str>>,
    /// Locked while erasures are passed on, so that whoever has passed them on knows that all are.
    erasure_lock: Mutex<()>,
    /// Locked while the first of the paste queue is copied, so that two callers get two entries.
    pub(super) paste_queue_lock: Mutex<()>,
    /// The node holds an `Arc` of these parts, so only a stop breaks the cycle.
    #[cfg(feature = "sync")]
    pub(super) sync: Mutex<Option<Arc<cliplog_sync::Node>>>,
}

impl Joined {
    /// `model` is the program that runs a model, and that model's folder.
    pub fn new(
        history: History,
        connection: Connection,
        model: Option<(PathBuf, PathBuf)>,
        folders: Option<Folders>,
    ) -> Self {
        let history = Arc::new(history);
        let clipboard = Clipboard::new(connection, Box::new(HistoryIntake(history.clone())));
        let woken = history.clone();
        Self {
            model: Model::new(model, Box::new(move || woken.signals.embedding.raise())),
            history,
            clipboard,
            folders,
            failed_workers: Mutex::default(),
            erasure_lock: Mutex::default(),
            paste_queue_lock: Mutex::default(),
            #[cfg(feature = "sync")]
            sync: Mutex::default(),
        }
    }

    /// The thread for erasures that no caller waits for. It returns once the history is closed.
    pub fn keep_passing_on_erasures(&self) {
        let erased = &self.history.signals.erased;
        loop {
            let seen = erased.count();
            if self.history.is_closing() {
                return;
            }
            self.pass_on_erasures();
            erased.wait(seen, None);
        }
    }

    pub(super) fn pass_on_erasures(&self) {
        let _guard = self.erasure_lock.lock();
        self.clipboard.clear_if_among(&self.history.take_erased());
    }

    /// Waits a moment for every copy made so far to be recorded, and tells what became of the last.
    pub(super) fn catch_up(&self) -> Option<Outcome> {
        self.clipboard.catch_up().map(|(_, outcome)| outcome)
    }
}

/// The history, as the clipboard may use it.
struct HistoryIntake(Arc<History>);

impl Intake for HistoryIntake {
    fn policy(&self) -> Arc<Policy> {
        self.0.policy()
    }

    fn now(&self) -> Micros {
        self.0.now()
    }

    fn is_paused(&self) -> bool {
        self.0.paused_until().is_some()
    }

    fn admit(&self, arrival: Arrival) -> Verdict {
        self.0.admit(arrival)
    }

    fn record(&self, verdict: Verdict) -> Ticket {
        self.0.record(verdict)
    }

    fn complete(&self, copy: Ticket, verdict: Verdict) -> Ticket {
        self.0.complete(copy, verdict)
    }

    fn take_back(&self, id: EntryId, copies: u64) -> Result<()> {
        self.0.take_back(id, copies)
    }

    fn note_served(&self, entry: Option<Ticket>) -> Ticket {
        self.0.note_served(entry)
    }

    fn last_served(&self) -> Result<Option<(EntryId, Content, Vec<RawValue>)>> {
        self.0.last_served()
    }

    fn note_skipped(&self, reason: String) {
        self.0.note_skipped(reason);
    }

    fn note_withheld(&self, reason: String) {
        self.0.note_withheld(reason);
    }

    fn live_facts(&self, content: &Content, entry: Option<EntryId>) -> Result<LiveFacts> {
        self.0.live_facts(content, entry)
    }
}
