//! Turns copies into events. Capture hands them over and never waits for the disk.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cliplog_formats::Content;
use cliplog_store::{Batch, EARLIER_LIMIT, Entry, EntryId, Origin, Parts, Position, Provenance, now};
use parking_lot::{Condvar, Mutex};

use crate::engine::Engine;
use crate::journal::Note;
use crate::rules::Effects;
use crate::{Error, Reason, Result};

const QUEUE_LENGTH: usize = 10_000;
const QUEUE_BYTES: usize = 256 << 20;
const RETRY_DELAY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Author {
    /// An application, while the daemon was watching.
    Desktop,
    /// An application, at some time before.
    Found,
    Owner,
    Guest,
}

pub(crate) struct Copy {
    pub content: Content,
    /// The entry that it is, where it comes from the history.
    pub entry: Option<EntryId>,
    pub app: Option<String>,
    pub author: Author,
    pub effects: Effects,
}

/// What became of one state of the clipboard.
#[derive(Clone)]
pub(crate) enum Fate {
    Empty,
    Withheld,
    Unrecorded,
    Failed(Error),
    Entry(EntryId),
}

/// A fate that may still be on its way to the disk.
#[derive(Clone, Default)]
pub(crate) struct Ticket(Arc<(Mutex<Option<Fate>>, Condvar)>);

impl Ticket {
    pub fn of(fate: Fate) -> Self {
        Self(Arc::new((Mutex::new(Some(fate)), Condvar::new())))
    }

    fn resolve(&self, fate: Fate) {
        *self.0.0.lock() = Some(fate);
        self.0.1.notify_all();
    }

    pub fn wait(&self, deadline: Instant) -> Option<Fate> {
        let mut fate = self.0.0.lock();
        self.0.1.wait_while_until(&mut fate, |fate| fate.is_none(), deadline);
        fate.clone()
    }

    pub fn entry(&self) -> Option<EntryId> {
        if let Some(Fate::Entry(id)) = *self.0.0.lock() { Some(id) } else { None }
    }
}

pub(crate) enum Job {
    Record(Copy),
    /// Says which entry the daemon itself now serves, so that a restart can put it back.
    Hold(Option<Ticket>),
}

impl Job {
    fn is_copy(&self) -> bool {
        matches!(self, Self::Record(_))
    }

    fn size(&self) -> usize {
        if let Self::Record(copy) = self { copy.content.size() } else { 0 }
    }
}

#[derive(Default)]
pub(crate) struct Recorder {
    queue: Mutex<Queue>,
    filled: Condvar,
    /// Why the last write failed, until one succeeds.
    pub failure: Mutex<Option<Error>>,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<(Job, Ticket)>,
    bytes: usize,
    taken: u64,
    is_closed: bool,
}

impl Recorder {
    pub fn submit(&self, job: Job) -> Result<Ticket> {
        let mut queue = self.queue.lock();
        if queue.jobs.len() >= QUEUE_LENGTH || queue.bytes + job.size() > QUEUE_BYTES || queue.is_closed {
            return Err(Error::new(
                Reason::Busy,
                "Copies come faster than the disk takes them.",
                "Try again.",
            ));
        }
        let ticket = Ticket::default();
        queue.bytes += job.size();
        queue.taken += 1;
        queue.jobs.push_back((job, ticket.clone()));
        self.filled.notify_one();
        Ok(ticket)
    }

    /// How many jobs it has ever taken.
    pub fn taken(&self) -> u64 {
        self.queue.lock().taken
    }

    pub fn close(&self) {
        self.queue.lock().is_closed = true;
        self.filled.notify_one();
    }

    /// Everything that waits, which is then committed together; `None` once it is closed and empty.
    fn take(&self, is_retrying: bool) -> Option<Vec<(Job, Ticket)>> {
        let mut queue = self.queue.lock();
        let is_idle = |queue: &mut Queue| queue.jobs.is_empty() && !queue.is_closed;
        if is_retrying {
            self.filled.wait_while_for(&mut queue, is_idle, RETRY_DELAY);
        } else {
            self.filled.wait_while(&mut queue, is_idle);
        }
        queue.bytes = 0;
        (!queue.jobs.is_empty() || !queue.is_closed).then(|| queue.jobs.drain(..).collect())
    }
}

pub(crate) fn run(engine: &Engine) {
    if let Err(error) = engine.store.warm_up() {
        tracing::error!("{error}");
    }
    let mut failed: Vec<(Job, Ticket)> = Vec::new();
    while let Some(mut jobs) = engine.recorder.take(!failed.is_empty()) {
        // While the disk fails, the newest copy and the last job after it are kept and tried again.
        let is_retry = !jobs.iter().any(|(job, _)| job.is_copy());
        jobs.splice(..0, failed.drain(..).filter(|_| is_retry));
        let outcome = engine.store.write(|batch| commit(engine, batch, &jobs));
        *engine.recorder.failure.lock() = outcome.as_ref().err().cloned();
        match outcome {
            Ok(fates) => {
                engine.enforce_retention();
                jobs.iter().zip(fates).for_each(|((_, ticket), fate)| ticket.resolve(fate));
                engine.announce();
            }
            Err(error) => {
                for (job, ticket) in jobs {
                    if job.is_copy() && !is_retry {
                        engine.note_skipped(error.message.trim_end_matches('.').to_lowercase());
                    }
                    ticket.resolve(Fate::Failed(error.clone()));
                    failed.retain(|(earlier, _)| earlier.is_copy() && !job.is_copy());
                    failed.push((job, ticket));
                }
            }
        }
    }
}

fn commit(engine: &Engine, batch: &mut Batch, jobs: &[(Job, Ticket)]) -> Result<Vec<Fate>> {
    let mut last = None;
    let mut carry_out = |job: &Job| match job {
        Job::Record(copy) => {
            last = Some(record(engine, batch, copy)?);
            let is_served =
                copy.effects.result.is_some() || matches!(copy.author, Author::Owner | Author::Guest);
            batch.set_held(last.filter(|_| is_served && !copy.effects.conceal));
            Ok(last.map_or(Fate::Unrecorded, Fate::Entry))
        }
        Job::Hold(ticket) => {
            // A ticket that is still open belongs to the copy just before.
            batch.set_held(ticket.as_ref().and_then(|ticket| ticket.entry().or(last)));
            Ok(Fate::Empty)
        }
    };
    jobs.iter().map(|(job, _)| carry_out(job)).collect()
}

fn record(engine: &Engine, batch: &mut Batch, copy: &Copy) -> Result<EntryId> {
    let (effects, is_foreign) = (&copy.effects, matches!(copy.author, Author::Desktop | Author::Found));
    let from =
        Provenance::now(if is_foreign { Origin::Copied } else { Origin::Written }, copy.app.as_deref());
    let result =
        effects.result.as_ref().filter(|_| !effects.conceal).map(|result| batch.put(result)).transpose()?;
    // The same text in other formats is no less private.
    let hide = effects.hide || copy.author != Author::Guest && batch.hides(&copy.content)?;
    let parts = batch.put(&copy.content)?;
    let twin = match copy.entry.map(|id| batch.entry(id)).transpose()?.flatten() {
        Some(entry) => Some(entry),
        None => twin(engine, batch, copy, &parts, result.as_ref())?,
    };
    let twin = twin.filter(|twin| result.is_none() || twin.earlier.len() < EARLIER_LIMIT);
    let is_new = twin.is_none();
    let mut entry = match twin {
        Some(twin) if copy.author == Author::Found && is_newest(batch, &twin)? => twin,
        Some(twin) => batch.copy_again(twin.id, from)?,
        None => batch.add(parts, from)?,
    };
    if let Some(result) = result.filter(|result| entry.parts != **result) {
        entry = batch.edit(entry.id, result, None)?;
    }
    if (effects.hide || hide && is_new) && !entry.hidden {
        batch.hide(entry.id, true)?;
    }
    if effects.pin && !entry.pinned {
        batch.pin(entry.id, true)?;
    }
    if let Some(span) = effects.expire_after {
        batch.expire(entry.id, now().saturating_add(span))?;
    }
    let refused = effects.assignments.iter().filter_map(|assignment| assignment.carry_out(batch).err());
    for problem in Vec::from_iter(refused.map(|error| error.message.into())).iter().chain(&effects.failures) {
        Note::RuleFailed { problem: String::clone(problem), entry: entry.id }.log(batch)?;
    }
    Ok(entry.id)
}

/// The entry that a copy merges with.
fn twin(
    engine: &Engine,
    batch: &Batch,
    copy: &Copy,
    parts: &Parts,
    result: Option<&Parts>,
) -> Result<Option<Entry>> {
    let mut twins = batch.twins(parts)?;
    if let Some(result) = result {
        let came_from_it = |twin: &Entry| twin.earlier.iter().any(|value| value.parts == **parts);
        twins.extend(batch.twins(result)?.into_iter().filter(came_from_it));
    }
    // A merge with an entry that a guest cannot see in full would confirm a guess.
    if copy.author == Author::Guest && !twins.is_empty() {
        let view = engine.guest_view();
        twins.retain(|twin| {
            view.shows(twin) && view.present_text(batch, twin).is_ok_and(|seen| !seen.is_masked)
        });
    }
    Ok(twins.into_iter().max_by_key(|twin| twin.hidden))
}

fn is_newest(batch: &Batch, entry: &Entry) -> Result<bool> {
    Ok(batch.positions(entry.position().after()..=Position::LAST)?.next().is_none())
}
