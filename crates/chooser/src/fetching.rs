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

/// Fewer words that nothing holds are more likely a slip than a description.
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
    pub follows: bool,
}

#[derive(Default)]
struct Mailbox {
    /// Counts the jobs. Only the last one's answer is kept.
    latest: u64,
    job: Option<Job>,
    answer: Option<Result<Fetched, Problem>>,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    mailbox: Mutex<Mailbox>,
    changed: Condvar,
}

pub(crate) struct Fetcher(Arc<Shared>);

impl Fetcher {
    pub fn start(folders: &Folders, wake: &Wake) -> Self {
        let shared = Arc::new(Shared::default());
        for _ in 0..THREADS {
            let (shared, link, wake) = (shared.clone(), Link::new(folders.clone()), wake.clone());
            thread::spawn(move || shared.work(link, &wake));
        }
        Self(shared)
    }

    /// The job before is given up.
    pub fn ask(&self, job: Option<Job>) {
        let mut mailbox = self.0.mailbox.lock();
        mailbox.latest += 1;
        mailbox.job = job;
        mailbox.answer = None;
        self.0.changed.notify_all();
    }

    pub fn answer_within(&self, timeout: Duration) -> Option<Result<Fetched, Problem>> {
        let mut mailbox = self.0.mailbox.lock();
        self.0.changed.wait_while_for(&mut mailbox, |mailbox| mailbox.answer.is_none(), timeout);
        mailbox.answer.take()
    }
}

impl Drop for Fetcher {
    fn drop(&mut self) {
        self.0.mailbox.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

impl Shared {
    fn work(&self, mut link: Link, wake: &Wake) {
        while let Some((number, job)) = self.next_job() {
            let is_wanted = || self.mailbox.lock().latest == number;
            let answer = fetch(&mut link, job, &is_wanted);
            let mut mailbox = self.mailbox.lock();
            if mailbox.latest == number {
                mailbox.answer = Some(answer);
                drop(mailbox);
                self.changed.notify_all();
                wake();
            }
        }
    }

    fn next_job(&self) -> Option<(u64, Job)> {
        let mut mailbox = self.mailbox.lock();
        self.changed.wait_while(&mut mailbox, |mailbox| mailbox.job.is_none() && !mailbox.is_closed);
        Some((mailbox.latest, mailbox.job.take()?))
    }
}

fn fetch(link: &mut Link, mut job: Job, is_wanted: &dyn Fn() -> bool) -> Result<Fetched, Problem> {
    if job.tab == Tab::Queue {
        return fetch_queue(link, job);
    }
    loop {
        let fetched = fetch_pages(link, job.clone(), is_wanted)?;
        let has_failed = fetched.entries.is_empty() && !fetched.follows;
        match looser_mode(&job.search).filter(|_| has_failed && job.may_loosen && is_wanted()) {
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
    let follows = search.cursor.is_some();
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
            return Ok(Fetched { search, entries, follows });
        }
    }
}

fn fetch_queue(link: &mut Link, job: Job) -> Result<Fetched, Problem> {
    let ids = link.call(call::Queue(QueueChange::None))?.ids;
    let room = Room { entries: ids.len(), characters: job.characters };
    let mut entries = link.show(call::List(ids, room), job.is_revealed)?;
    let pattern = job.search.pattern()?;
    entries.retain(|entry| pattern.matches(&entry.text));
    Ok(Fetched { search: job.search, entries, follows: false })
}
