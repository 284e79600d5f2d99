//! What is known of the copy that the clipboard holds.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cliplog_desktop::{Desktop, Event, Listing, Serial};
use cliplog_formats::{Content, RawValue};
use cliplog_protocol::model::EntryId;
use cliplog_protocol::{Error, Result};
use cliplog_store::Actor;
use parking_lot::{Condvar, Mutex};

use super::connection::Connection;
use super::intake::Intake;
use super::rule_output::RuleOutput;
use crate::outcome::{Outcome, Ticket};
use crate::policy::{Fingerprints, Labels};

const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(1);
const SHORT_COPY: usize = 64 << 10;

pub(crate) struct Clipboard {
    pub connection: Connection,
    pub(super) intake: Box<dyn Intake>,
    pub(super) state: Mutex<ClipboardState>,
    /// Notified whenever `state` has moved on.
    pub(super) advanced: Condvar,
    pub(super) fingerprints: Fingerprints,
    /// Callers read one at a time. An application answers in turn, so a crowd would starve capture.
    pub(super) reading: Mutex<()>,
    /// The state that is being captured, and how often that has been begun.
    pub(super) capturing: Mutex<Option<(Serial, u32)>>,
    is_closing: AtomicBool,
}

#[derive(Default)]
pub(super) struct ClipboardState {
    /// The last copy, which stays known while the clipboard is empty, so that it can be taken over.
    pub last: Option<KnownCopy>,
    pub emptied_at: Serial,
    /// It stays known through the states that a takeover leaves between.
    pub rule_output: Option<RuleOutput>,
    /// Set from when an owner is to be asked for its own formats until it has answered.
    pub app_format_request: Option<AppFormatRequest>,
    /// The last state whose text capture has read, and the type that it read.
    pub text_type: Option<(Serial, String)>,
    /// The recording of the last own formats.
    pub completion: Option<Ticket>,
}

/// What is known of an owner that may be too busy to say it again.
pub(super) struct AppFormatRequest {
    pub listing: Listing,
    pub labels: Labels,
    pub given_up_at: Option<Instant>,
}

/// One state of the clipboard, and what became of it.
#[derive(Clone)]
pub(super) struct KnownCopy {
    pub serial: Serial,
    pub ticket: Ticket,
    /// `None` where it was not read, or must not be kept.
    pub content: Option<Content>,
    pub app_formats: Vec<RawValue>,
    pub placed_by: Actor,
    /// Whether the daemon itself owns the clipboard.
    pub is_served: bool,
    /// Its entry is to be hidden, which must hold even where it gets none.
    pub is_hidden: bool,
    pub is_rule_output: bool,
    pub owner: Option<u64>,
    pub since: Instant,
    /// Set where it follows another device's clipboard.
    pub copied_elsewhere_at: Option<Instant>,
}

impl KnownCopy {
    pub fn unread(serial: Serial, ticket: Ticket) -> Self {
        Self {
            serial,
            ticket,
            content: None,
            app_formats: Vec::new(),
            placed_by: Actor::Owner,
            is_served: false,
            is_hidden: false,
            is_rule_output: false,
            owner: None,
            since: Instant::now(),
            copied_elsewhere_at: None,
        }
    }
}

impl ClipboardState {
    pub fn latest(&self) -> Serial {
        self.last.as_ref().map_or(self.emptied_at, |last| last.serial.max(self.emptied_at))
    }

    /// The state and type of a short text that a read will ask for, unless the clipboard has changed.
    pub fn expected_text(&self) -> Option<(Serial, String)> {
        let last = self.last.as_ref().filter(|last| !last.is_served && !last.is_hidden)?;
        let is_short = last.content.as_ref()?.size() <= SHORT_COPY;
        self.text_type.clone().filter(|&(serial, _)| serial == last.serial && is_short)
    }
}

impl Clipboard {
    pub fn new(connection: Connection, intake: Box<dyn Intake>) -> Self {
        Self {
            connection,
            intake,
            state: Mutex::default(),
            advanced: Condvar::new(),
            fingerprints: Fingerprints::default(),
            reading: Mutex::default(),
            capturing: Mutex::default(),
            is_closing: AtomicBool::new(false),
        }
    }

    /// Tells the watcher to end.
    pub fn close(&self) {
        self.is_closing.store(true, Ordering::Relaxed);
        self.connection.send(Event::Changed);
    }

    pub(super) fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::Relaxed)
    }

    pub(super) fn desktop(&self) -> Result<Arc<dyn Desktop>> {
        self.connection.desktop().map_err(Error::unavailable)
    }

    /// Waits a moment for every copy made so far to be recorded, and tells what became of the last.
    /// It is `None` where there is no desktop.
    pub fn catch_up(&self) -> Option<(Serial, Outcome)> {
        let deadline = Instant::now() + CATCH_UP_TIMEOUT;
        let serial = self.connection.desktop().ok()?.serial().ok()?;
        let outcome = self.copy_at(serial, deadline).and_then(|copy| copy.ticket.wait(deadline));
        Some((serial, outcome.unwrap_or(Outcome::Unrecorded)))
    }

    /// The entry that the clipboard was last seen to hold, without waiting.
    pub fn current_entry(&self) -> Option<(Serial, EntryId)> {
        let state = self.state.lock();
        let last = state.last.as_ref()?;
        Some((last.serial, last.ticket.entry()?))
    }

    /// What capture made of the clipboard's state `serial`. It waits until `deadline` for that.
    pub(super) fn copy_at(&self, serial: Serial, deadline: Instant) -> Option<KnownCopy> {
        let mut state = self.state.lock();
        self.advanced.wait_while_until(&mut state, |state| state.latest() < serial, deadline);
        match &state.last {
            Some(last) if last.serial == serial => Some(last.clone()),
            _ if state.emptied_at == serial => Some(KnownCopy::unread(serial, Ticket::of(Outcome::Empty))),
            _ => None,
        }
    }

    pub(super) fn advance(&self, state: &mut ClipboardState, copy: KnownCopy) {
        if state.last.as_ref().is_none_or(|last| last.serial <= copy.serial) {
            state.last = Some(copy);
            self.fingerprints.start_lapsing(self.intake.now());
        }
        self.advanced.notify_all();
    }

    pub(super) fn advance_to_empty(&self, state: &mut ClipboardState, serial: Serial) {
        state.emptied_at = serial;
        self.fingerprints.start_lapsing(self.intake.now());
        self.advanced.notify_all();
    }

    /// For a withheld copy, once the state has advanced to it.
    pub(super) fn remember_withheld(&self, content: &Content) {
        self.fingerprints.remember(content, self.intake.now());
    }

    pub(super) fn repeats_withheld(&self, content: &Content) -> bool {
        self.fingerprints.knows(content, self.intake.now())
    }
}
