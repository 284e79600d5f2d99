//! The copies that wait for the disk. Whoever hands one over does not wait.

use std::mem;
use std::time::{Duration, Instant};

use cliplog_protocol::model::Skipped;
use cliplog_protocol::{Error, Reason, Result};
use parking_lot::{Condvar, Mutex};

use crate::outcome::Ticket;
use crate::policy::Verdict;
use crate::signal::wait_while;

const LENGTH_LIMIT: usize = 10_000;
const BYTE_LIMIT: usize = 256 << 20;

pub(super) enum JobKind {
    Record(Box<Verdict>),
    /// Gives the entry of an earlier recording its application's own formats.
    Complete(Ticket, Box<Verdict>),
    /// Says which entry the daemon itself now serves, so that a restart can put it back.
    NoteServed(Option<Ticket>),
}

/// One piece of work for the recorder, with the ticket that gets its outcome.
pub(super) struct Job {
    pub kind: JobKind,
    pub ticket: Ticket,
    pub submitted_at: Instant,
}

impl JobKind {
    fn size(&self) -> usize {
        match self {
            Self::Record(verdict) => verdict.content().size(),
            Self::Complete(_, verdict) => {
                verdict.arrival.app_formats.iter().map(|format| format.bytes.len()).sum()
            }
            Self::NoteServed(_) => 0,
        }
    }
}

impl Job {
    pub fn size(&self) -> usize {
        self.kind.size()
    }

    pub fn is_from_desktop(&self) -> bool {
        matches!(&self.kind, JobKind::Record(verdict) if verdict.arrival.source.is_desktop())
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.kind, JobKind::Record(_))
    }
}

#[derive(Default)]
pub(super) struct RecorderQueue {
    waiting: Mutex<Waiting>,
    filled: Condvar,
    /// Why the last write failed, until one succeeds.
    pub failure: Mutex<Option<String>>,
    pub skipped: Mutex<Option<Skipped>>,
    pub withheld: Mutex<Option<Skipped>>,
}

#[derive(Default)]
struct Waiting {
    jobs: Vec<Job>,
    bytes: usize,
    submitted: u64,
    is_closed: bool,
}

impl RecorderQueue {
    pub fn submit(&self, kind: JobKind) -> Result<Ticket> {
        let size = kind.size();
        let mut waiting = self.waiting.lock();
        let is_full = waiting.jobs.len() >= LENGTH_LIMIT || waiting.bytes + size > BYTE_LIMIT;
        if is_full || waiting.is_closed {
            return Err(Error::new(
                Reason::Busy,
                "Copies come faster than the disk takes them.",
                "Try again.",
            ));
        }
        let ticket = Ticket::default();
        waiting.bytes += size;
        waiting.submitted += 1;
        let job = Job { kind, ticket: ticket.clone(), submitted_at: Instant::now() };
        if waiting.jobs.is_empty() || !job.is_from_desktop() {
            self.filled.notify_one();
        }
        waiting.jobs.push(job);
        Ok(ticket)
    }

    /// How many jobs it has ever been given.
    pub fn submitted(&self) -> u64 {
        self.waiting.lock().submitted
    }

    pub fn close(&self) {
        self.waiting.lock().is_closed = true;
        self.filled.notify_one();
    }

    /// Everything that waits, or nothing after `timeout`; `None` once it is closed and empty.
    /// The desktop's copies, which no caller waits for, are left to gather until `due`.
    pub fn take(&self, timeout: Option<Duration>, due: Instant) -> Option<Vec<Job>> {
        let mut waiting = self.waiting.lock();
        let is_idle = |waiting: &mut Waiting| waiting.jobs.is_empty() && !waiting.is_closed;
        wait_while(&self.filled, &mut waiting, is_idle, timeout);
        let can_wait =
            |waiting: &mut Waiting| waiting.jobs.iter().all(Job::is_from_desktop) && !waiting.is_closed;
        self.filled.wait_while_until(&mut waiting, can_wait, due);
        if waiting.jobs.is_empty() && waiting.is_closed {
            return None;
        }
        waiting.bytes = 0;
        Some(mem::take(&mut waiting.jobs))
    }
}
