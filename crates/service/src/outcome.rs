//! What became of a copy: the one thing that the clipboard learns from the history.

use std::sync::Arc;
use std::time::Instant;

use cliplog_protocol::Error;
use cliplog_protocol::model::EntryId;
use parking_lot::{Condvar, Mutex};

/// What became of one state of the clipboard.
#[derive(Clone)]
pub(crate) enum Outcome {
    Empty,
    Withheld,
    Unrecorded,
    Failed(Error),
    Entry(EntryId),
}

impl Outcome {
    pub fn entry(&self) -> Option<EntryId> {
        match *self {
            Self::Entry(id) => Some(id),
            _ => None,
        }
    }
}

/// A handle to the outcome of a copy that may still be on its way to the disk.
#[derive(Clone, Default)]
pub(crate) struct Ticket(Arc<Shared>);

#[derive(Default)]
struct Shared {
    outcome: Mutex<Option<Outcome>>,
    resolved: Condvar,
}

impl Ticket {
    pub fn of(outcome: Outcome) -> Self {
        let ticket = Self::default();
        ticket.resolve(outcome);
        ticket
    }

    pub fn resolve(&self, outcome: Outcome) {
        *self.0.outcome.lock() = Some(outcome);
        self.0.resolved.notify_all();
    }

    pub fn wait(&self, deadline: Instant) -> Option<Outcome> {
        let mut outcome = self.0.outcome.lock();
        self.0.resolved.wait_while_until(&mut outcome, |outcome| outcome.is_none(), deadline);
        outcome.clone()
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The entry, where there is one already.
    pub fn entry(&self) -> Option<EntryId> {
        self.0.outcome.lock().as_ref()?.entry()
    }
}
