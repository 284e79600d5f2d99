//! Fetching an application's own formats. It comes after the copy is recorded, and ends at the next copy.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use cliplog_desktop::{Desktop, Error, Listing};
use cliplog_formats::{APP_BYTES_LIMIT, Kind, RawValue};

use super::fetch::{Fetcher, Gathered};
use super::state::{AppFormatRequest, Clipboard, ClipboardState, KnownCopy};
use crate::policy::{Arrival, Labels, Source};

/// For all the types of a copy together.
const FETCH_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a write waits for the formats of the copy that it replaces.
const WRITE_DELAY: Duration = Duration::from_millis(500);
/// A type that has frozen its application is left alone for so long.
const SLOW_FOR: Duration = Duration::from_secs(600);
/// An owner that has not answered in time counts as busy for so long.
const BUSY_FOR: Duration = Duration::from_secs(60);
const SLOW_LIMIT: usize = 64;

/// The types that have lately not been given in time.
#[derive(Default)]
pub(super) struct SlowTypes(VecDeque<(String, Instant)>);

impl SlowTypes {
    /// The types to ask an owner for, which has given `gathered`.
    pub fn worth_asking<'l>(&self, fetcher: &Fetcher<'l>, gathered: &Gathered) -> Vec<&'l str> {
        let types = fetcher.desktop.backend().platform().app_types(&fetcher.listing.types);
        let has_had_trouble = gathered.failures.iter().any(|(_, error)| *error != Error::Refused);
        // A file manager's own types say to move the files.
        if types.is_empty() || has_had_trouble || gathered.content.kind() == Kind::Files {
            return Vec::new();
        }
        let is_slow =
            |name: &str| self.0.iter().any(|(slow, since)| slow == name && since.elapsed() < SLOW_FOR);
        // Those after a slow one are untried, and each could freeze the application anew.
        types.into_iter().take_while(|name| !is_slow(name)).collect()
    }

    fn note(&mut self, name: &str) {
        self.0.truncate(SLOW_LIMIT - 1);
        self.0.push_front((name.to_owned(), Instant::now()));
    }
}

impl Clipboard {
    /// Comes before the copy is made known, so that no live read queues up behind the requests.
    pub(super) fn begin_app_formats(&self, listing: &Listing, labels: &Labels) {
        let request =
            AppFormatRequest { listing: listing.clone(), labels: labels.clone(), given_up_at: None };
        self.state.lock().app_format_request = Some(request);
    }

    /// Fetches these types of the copy that was just recorded, and has them added to its entry.
    pub(super) fn fetch_app_formats(&self, fetcher: &Fetcher, types: &[&str], slow: &mut SlowTypes) {
        let serial = fetcher.listing.serial;
        // A rule's result may have taken its place.
        let copy = self.state.lock().last.clone().filter(|last| last.serial == serial && !last.is_served);
        let mut is_silent = false;
        let mut completion = None;
        if let Some(KnownCopy { content: Some(content), ticket, .. }) = copy {
            let fetched = fetch(fetcher, types, slow);
            is_silent = fetched.is_silent;
            let arrival =
                Arrival { app_formats: fetched.formats, ..Arrival::new(content, Source::Completed) };
            let verdict = self.intake.admit(arrival);
            if !verdict.arrival.app_formats.is_empty() {
                let admitted = verdict.arrival.app_formats.clone();
                let recording = self.intake.complete(ticket, verdict);
                completion = Some((admitted, recording));
            }
        }
        let mut state = self.state.lock();
        if let Some((app_formats, ticket)) = completion {
            state.completion = Some(ticket);
            if let Some(last) = state.last.as_mut().filter(|last| last.serial == serial) {
                last.app_formats = app_formats;
            }
        }
        if !is_silent {
            state.app_format_request = None;
        } else if let Some(request) = &mut state.app_format_request {
            request.given_up_at = Some(Instant::now());
        }
        self.advanced.notify_all();
    }

    /// Waits a moment for the present copy to be whole in the history, so that it can be put back so.
    pub fn await_app_formats(&self) {
        let deadline = Instant::now() + WRITE_DELAY;
        let is_fetching = |state: &mut ClipboardState| {
            state.app_format_request.as_ref().is_some_and(|request| request.given_up_at.is_none())
        };
        let mut state = self.state.lock();
        self.advanced.wait_while_until(&mut state, is_fetching, deadline);
        let completion = state.completion.clone();
        drop(state);
        if let Some(ticket) = completion {
            ticket.wait(deadline);
        }
    }

    /// What the owner has said of its copy, while it may be busy with its own formats.
    pub(super) fn busy_owner(&self, desktop: &dyn Desktop) -> Option<(Listing, Labels)> {
        let state = self.state.lock();
        let request = state.app_format_request.as_ref()?;
        if request.given_up_at.is_some_and(|at| at.elapsed() >= BUSY_FOR) {
            return None;
        }
        let listing = request.listing.clone();
        let labels = request.labels.clone();
        drop(state);
        (desktop.serial() == Ok(listing.serial)).then_some((listing, labels))
    }
}

struct FetchedFormats {
    formats: Vec<RawValue>,
    /// A request is left unanswered, so the owner may still be busy with it.
    is_silent: bool,
}

fn fetch(fetcher: &Fetcher, types: &[&str], slow: &mut SlowTypes) -> FetchedFormats {
    let deadline = Instant::now() + FETCH_TIMEOUT;
    let mut formats = Vec::new();
    let mut room = APP_BYTES_LIMIT;
    for &name in types {
        let asked_at = Instant::now();
        if asked_at >= deadline {
            break;
        }
        match fetcher.desktop.read(fetcher.listing.serial, name, deadline) {
            Ok(bytes) if bytes.len() <= room => {
                room -= bytes.len();
                formats.push(RawValue { name: name.to_owned(), bytes });
            }
            Ok(_) | Err(Error::Refused | Error::TooLarge(_)) => {}
            Err(Error::Silent) => {
                // The types before it may have used most of the time.
                if asked_at.elapsed() > FETCH_TIMEOUT / 2 {
                    slow.note(name);
                }
                return FetchedFormats { formats, is_silent: true };
            }
            Err(Error::Changed | Error::Unavailable(_)) => break,
        }
    }
    FetchedFormats { formats, is_silent: false }
}
