//! Fetching rows on other threads, so that no key waits for a search.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use cliplog_protocol::model::{Mode, QueueChange, Room, Search, Summary};
use cliplog_protocol::{Folders, call};
use parking_lot::{Condvar, Mutex};

use crate::link::{Link, Problem};

/// With two, a slow search that is no longer wanted does not hold up the next.
const THREADS: usize = 2;

/// Fewer words that nothing holds are more likely a typo than a description.
const FEWEST_DESCRIBING_WORDS: usize = 3;

/// Called on another thread when there is something new to take.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    History,
    Snippets,
    Queue,
}

#[derive(Clone)]
pub(crate) struct Job {
    pub tab: Tab,
    /// With a cursor, its rows follow those that are there.
    pub search: Search,
    pub count: usize,
    pub characters: usize,
    pub is_revealed: bool,
    /// Where it finds nothing, looser modes are tried.
    pub may_loosen: bool,
}

pub(crate) struct Fetched {
    /// As it was done, which may be in a looser mode. It has the cursor of the rows that follow.
    pub search: Search,
    pub entries: Vec<Summary>,
    /// Whether the entries go after the rows that are there, and not in their place.
    pub is_next_page: bool,
}

/// Where the one job that is still wanted, and then its answer, pass between the threads.
#[derive(Default)]
struct Slot {
    /// Counts the jobs. Only the last one's answer is kept.
    latest: u64,
    job: Option<Job>,
    answer: Option<Result<Fetched, Problem>>,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    slot: Mutex<Slot>,
    changed: Condvar,
}

pub(crate) struct Fetcher(Arc<Shared>);

impl Fetcher {
    pub fn start(folders: &Folders, wake: &Wake) -> Self {
        let shared = Arc::new(Shared::default());
        for _ in 0..THREADS {
            let shared = shared.clone();
            let link = Link::new(folders.clone());
            let wake = wake.clone();
            thread::spawn(move || shared.work(link, &wake));
        }
        Self(shared)
    }

    /// The job before is given up.
    pub fn ask(&self, job: Job) {
        self.replace_job(Some(job));
    }

    pub fn cancel(&self) {
        self.replace_job(None);
    }

    fn replace_job(&self, job: Option<Job>) {
        let mut slot = self.0.slot.lock();
        slot.latest += 1;
        slot.job = job;
        slot.answer = None;
        self.0.changed.notify_all();
    }

    pub fn answer_within(&self, timeout: Duration) -> Option<Result<Fetched, Problem>> {
        let mut slot = self.0.slot.lock();
        self.0.changed.wait_while_for(&mut slot, |slot| slot.answer.is_none(), timeout);
        slot.answer.take()
    }
}

impl Drop for Fetcher {
    fn drop(&mut self) {
        self.0.slot.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

impl Shared {
    fn work(&self, mut link: Link, wake: &Wake) {
        while let Some((number, job)) = self.next_job() {
            let is_wanted = || self.slot.lock().latest == number;
            let answer = fetch(&mut link, job, &is_wanted);
            let mut slot = self.slot.lock();
            if slot.latest == number {
                slot.answer = Some(answer);
                drop(slot);
                self.changed.notify_all();
                wake();
            }
        }
    }

    fn next_job(&self) -> Option<(u64, Job)> {
        let mut slot = self.slot.lock();
        self.changed.wait_while(&mut slot, |slot| slot.job.is_none() && !slot.is_closed);
        Some((slot.latest, slot.job.take()?))
    }
}

fn fetch(link: &mut Link, mut job: Job, is_wanted: &dyn Fn() -> bool) -> Result<Fetched, Problem> {
    if job.tab == Tab::Queue {
        return fetch_queue(link, job);
    }
    loop {
        let fetched = fetch_pages(link, job.clone(), is_wanted)?;
        let has_found_nothing = fetched.entries.is_empty() && !fetched.is_next_page;
        let tries_again = has_found_nothing && job.may_loosen && is_wanted();
        match looser_mode(&job.search).filter(|_| tries_again) {
            Some(mode) => job.search.mode = Some(mode),
            None => return Ok(fetched),
        }
    }
}

fn looser_mode(search: &Search) -> Option<Mode> {
    let parts = search.query.as_deref()?.split_whitespace();
    let words = parts.filter(|part| part.contains(char::is_alphanumeric)).count();
    match search.mode.unwrap_or_default() {
        Mode::Substring if words > 0 => Some(Mode::Words),
        Mode::Words if words >= FEWEST_DESCRIBING_WORDS => Some(Mode::Meaning),
        _ => None,
    }
}

fn fetch_pages(link: &mut Link, job: Job, is_wanted: &dyn Fn() -> bool) -> Result<Fetched, Problem> {
    let Job { tab, mut search, count, characters, is_revealed, .. } = job;
    let room = Room { characters, ..Room::WHOLE };
    let in_pin_order = tab == Tab::Snippets || search.pinned == Some(true);
    let is_next_page = search.cursor.is_some();
    let mut entries = Vec::new();
    loop {
        search.limit = Some(count - entries.len());
        let page = if in_pin_order {
            link.show(call::Snippets(search.clone(), room), is_revealed)?
        } else {
            link.show(call::Search(search.clone(), room), is_revealed)?
        };
        entries.extend(page.entries);
        search.cursor = page.next_cursor;
        if entries.len() >= count || search.cursor.is_none() || !is_wanted() {
            return Ok(Fetched { search, entries, is_next_page });
        }
    }
}

fn fetch_queue(link: &mut Link, job: Job) -> Result<Fetched, Problem> {
    let ids = link.call(call::Queue(QueueChange::None))?.ids;
    let room = Room { entries: ids.len(), characters: job.characters };
    let mut entries = link.show(call::List(ids, room), job.is_revealed)?;
    let pattern = job.search.pattern()?;
    entries.retain(|entry| pattern.matches(&entry.text));
    Ok(Fetched { search: job.search, entries, is_next_page: false })
}
