//! Turning the clipboard's copies into events. All that wait are committed together.

use std::time::{Duration, Instant};

use cliplog_protocol::Error;
use cliplog_protocol::model::Skipped;
use cliplog_protocol::time::timestamp;
use cliplog_store::{Batch, Micros, Result};
use parking_lot::Mutex;

use super::copies::complete_in;
use super::keeping::Kept;
use super::queue::{Job, JobKind};
use super::state::History;
use crate::outcome::{Outcome, Ticket};
use crate::policy::{LONG_ENTRY, Source, Verdict};

const RETRY_DELAY: Duration = Duration::from_secs(2);
/// In a burst, commits are this far apart, or they would take the processor from capture.
const BURST_INTERVAL: Duration = Duration::from_millis(25);

impl History {
    /// Returns at once.
    pub fn record(&self, verdict: Verdict) -> Ticket {
        self.queue.submit(JobKind::Record(Box::new(verdict))).unwrap_or_else(|error| {
            self.note_skipped("copies came faster than the disk took them".into());
            Ticket::of(Outcome::Failed(error))
        })
    }

    /// Gives the entry of the recording `copy` its application's own formats. It returns at once.
    pub fn complete(&self, copy: Ticket, verdict: Verdict) -> Ticket {
        self.submit(JobKind::Complete(copy, Box::new(verdict)))
    }

    /// Notes which entry the daemon itself has on the clipboard, so that a restart can put it back.
    pub fn note_served(&self, entry: Option<Ticket>) -> Ticket {
        self.submit(JobKind::NoteServed(entry))
    }

    fn submit(&self, kind: JobKind) -> Ticket {
        self.queue.submit(kind).unwrap_or_else(|error| Ticket::of(Outcome::Failed(error)))
    }

    pub fn note_skipped(&self, last_reason: String) {
        tracing::warn!("a copy was skipped: {last_reason}");
        self.count_in(&self.queue.skipped, last_reason);
    }

    pub fn note_withheld(&self, reason: String) {
        self.count_in(&self.queue.withheld, reason);
    }

    fn count_in(&self, tally: &Mutex<Option<Skipped>>, last_reason: String) {
        let mut tally = tally.lock();
        let count = tally.as_ref().map_or(0, |tally| tally.count) + 1;
        *tally = Some(Skipped { count, last_reason, last_at: timestamp(self.now()) });
    }

    /// The recorder's thread. It returns once the history is closed, and all that it was given is written.
    pub fn keep_recording(&self) {
        if let Err(error) = self.store.warm_up() {
            tracing::error!("{error}");
        }
        // While the disk fails, the newest copy and the last job after it are kept and tried again.
        let mut failed: Vec<Job> = Vec::new();
        let mut due_in_burst = Instant::now();
        loop {
            let timeout = if failed.is_empty() { None } else { Some(RETRY_DELAY) };
            let Some(new_jobs) = self.queue.take(timeout, due_in_burst) else { return };
            let has_new_copy = new_jobs.iter().any(Job::is_copy);
            let mut jobs = if has_new_copy { Vec::new() } else { failed };
            jobs.extend(new_jobs);
            due_in_burst = Instant::now();
            if jobs.iter().all(Job::is_from_desktop) {
                due_in_burst += BURST_INTERVAL;
            }
            failed = match self.store.write(|batch| self.commit(batch, &jobs)) {
                Ok(outcomes) => {
                    self.succeed(jobs, outcomes);
                    Vec::new()
                }
                Err(error) => self.fail(jobs, error, has_new_copy),
            };
        }
    }

    fn succeed(&self, jobs: Vec<Job>, outcomes: Vec<Outcome>) {
        *self.queue.failure.lock() = None;
        self.enforce_retention_unless_busy();
        for (job, outcome) in jobs.iter().zip(outcomes) {
            if let Some(id) = outcome.entry() {
                if job.size() > LONG_ENTRY {
                    self.wanted_previews.lock().insert(id);
                }
                if let JobKind::Record(verdict) = &job.kind {
                    self.paste_queue.lock().note_recorded(id, &verdict.arrival.source, self.now());
                }
            }
            job.ticket.resolve(outcome);
        }
        self.signal_change();
    }

    /// Returns the jobs to try again.
    fn fail(&self, jobs: Vec<Job>, error: cliplog_store::Error, is_first_try: bool) -> Vec<Job> {
        let reason = error.to_string();
        let error = Error::from(error);
        *self.queue.failure.lock() = Some(reason.clone());
        let mut failed: Vec<Job> = Vec::new();
        for job in jobs {
            if job.is_copy() && is_first_try {
                self.note_skipped(reason.clone());
            }
            job.ticket.resolve(Outcome::Failed(error.clone()));
            if job.is_copy() {
                failed.clear();
            } else {
                failed.retain(Job::is_copy);
            }
            failed.push(job);
        }
        failed
    }

    fn commit(&self, batch: &mut Batch, jobs: &[Job]) -> Result<Vec<Outcome>> {
        let mut outcomes: Vec<Outcome> = Vec::new();
        let mut last = None;
        for job in jobs {
            match &job.kind {
                JobKind::Record(verdict) => {
                    last = Kept::of(verdict).map(|kept| self.record_in(batch, verdict, kept)).transpose()?;
                    // Other devices' clipboards follow a copy, but not what was only found here.
                    if let Some(id) = last
                        && verdict.arrival.source != Source::Found
                    {
                        let waited = job.submitted_at.elapsed().as_micros() as Micros;
                        self.devices.note_copy(id, self.now() - waited);
                    }
                    let is_served = verdict.effects.result.is_some() || !verdict.arrival.source.is_desktop();
                    batch.set_served(last.filter(|_| is_served && !verdict.is_concealed()));
                    outcomes.push(last.map_or(Outcome::Unrecorded, Outcome::Entry));
                }
                JobKind::Complete(copy, verdict) => {
                    let in_this_batch = || {
                        let (_, outcome) =
                            jobs.iter().zip(&outcomes).rfind(|(job, _)| job.ticket.is(copy))?;
                        outcome.entry()
                    };
                    if let Some(id) = copy.entry().or_else(in_this_batch) {
                        complete_in(batch, id, verdict)?;
                    }
                    outcomes.push(Outcome::Empty);
                }
                JobKind::NoteServed(ticket) => {
                    // A ticket that is still open belongs to the copy just before.
                    batch.set_served(ticket.as_ref().and_then(|ticket| ticket.entry().or(last)));
                    outcomes.push(Outcome::Empty);
                }
            }
        }
        Ok(outcomes)
    }
}
