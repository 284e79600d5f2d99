//! The thread that reads each new copy and decides whether it is kept.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use cliplog_desktop::{Backend, Desktop, Error, Event, Listing, Serial};
use cliplog_formats::{Content, Format};

use super::board::Held;
use super::{Fetcher, Gathered};
use crate::Result;
use crate::engine::Engine;
use crate::recorder::{Author, Copy, Fate, Ticket};
use crate::rules::Scope;

const LISTING_PATIENCE: Duration = Duration::from_secs(10);
/// Desktops and other managers announce a copy again within this time; people do not.
const ECHO_WINDOW: Duration = Duration::from_millis(500);
const RECONNECT_DELAYS: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(2));

struct Watcher<'e> {
    engine: &'e Engine,
    /// A copy that the next one cut short. It may be the same copy, announced twice.
    partial: Option<(Listing, Content)>,
    /// When a withheld copy went before its text could be fingerprinted.
    missed_password_at: Option<Instant>,
    author: Author,
}

pub(crate) fn run(engine: &Engine, signals: &Receiver<Event>) {
    let mut watcher = Watcher { engine, partial: None, missed_password_at: None, author: Author::Found };
    let mut delay = RECONNECT_DELAYS.0;
    while !engine.is_stopping() {
        if let Ok(desktop) = engine.board.link() {
            delay = RECONNECT_DELAYS.0;
            engine.board.disconnect(watcher.follow(&*desktop, signals));
        }
        drop(signals.recv_timeout(delay));
        delay = (delay * 2).min(RECONNECT_DELAYS.1);
        engine.board.connect();
    }
}

impl Watcher<'_> {
    /// Returns why the connection ended.
    fn follow(&mut self, desktop: &dyn Desktop, signals: &Receiver<Event>) -> String {
        self.author = Author::Found;
        if desktop.backend() == Backend::X11
            && let Err(error) = self.restore(desktop)
        {
            tracing::warn!("the last value was not put back: {error}");
        }
        self.capture(desktop);
        self.author = Author::Desktop;
        while let Ok(first) = signals.recv() {
            let mut leavers = Vec::new();
            for event in std::iter::once(first).chain(signals.try_iter()) {
                match event {
                    Event::Changed => {}
                    Event::OwnerLeft { was, now, certain } => self.rescue(was, now, certain),
                    Event::Leaving(release) => leavers.push(release),
                    Event::Lost(why) => return why,
                }
            }
            self.capture(desktop);
            leavers.into_iter().for_each(|release| release());
        }
        "the daemon is stopping".into()
    }

    /// On X11 a value dies with its owner, and the owner was this daemon before its restart.
    fn restore(&self, desktop: &dyn Desktop) -> Result<()> {
        let snapshot = self.engine.store.snapshot()?;
        let Some(entry) = snapshot.held()?.map(|id| snapshot.entry(id)).transpose()?.flatten() else {
            return Ok(());
        };
        match desktop.list(Instant::now() + LISTING_PATIENCE) {
            Ok(listing) if listing.types.is_empty() => {
                let ticket = Ticket::of(Fate::Entry(entry.id));
                self.engine.serve(snapshot.content(&entry.parts)?, ticket, Author::Owner, listing.serial)
            }
            _ => Ok(()),
        }
    }

    fn rescue(&mut self, was: Serial, now: Serial, certain: bool) {
        self.admit_partial(&Content::default());
        let last = self.engine.board.state.lock().last.clone().filter(|held| held.serial == was);
        if let Some(Held { content: Some(content), ticket, author, is_served: false, .. }) = last
            && (certain || self.engine.settings().config.keep_on_wayland)
            && let Err(error) = self.engine.serve(content, ticket, author, now)
        {
            tracing::debug!("a copy was not kept after its application left: {error}");
        }
    }

    fn capture(&mut self, desktop: &dyn Desktop) {
        let engine = self.engine;
        let listing = match desktop.list(Instant::now() + LISTING_PATIENCE) {
            Ok(listing) => listing,
            Err(error) => return self.unlisted(desktop, &error),
        };
        if listing.serial <= engine.board.state.lock().latest() {
            return self.admit_partial(&Content::default());
        }
        let fetcher = Fetcher { desktop, listing: &listing, deadline: None };
        if listing.marked || engine.settings().config.ignores(listing.app.as_deref()) {
            let mut gathered = Gathered::default();
            self.pass_over(listing.serial, Fate::Withheld);
            fetcher.fetch(Format::Text, &mut gathered);
            engine.fingerprints.remember(&gathered.content);
            self.missed_password_at = (!gathered.failures.is_empty()).then(Instant::now);
            return;
        }
        if listing.types.is_empty() {
            return self.pass_over(listing.serial, Fate::Empty);
        }
        if self.missed_password_at.take().is_some_and(|at| at.elapsed() < ECHO_WINDOW) {
            return self.pass_over(listing.serial, Fate::Withheld);
        }
        if engine.paused_until().is_some() {
            return self.pass_over(listing.serial, Fate::Unrecorded);
        }
        let gathered = fetcher.gather();
        self.admit_partial(&gathered.content);
        self.report(&gathered);
        if gathered.content.size() == 0 {
            self.pass_over(listing.serial, Fate::Unrecorded);
        } else if gathered.was_interrupted() {
            self.partial = Some((listing, gathered.content));
        } else {
            self.admit(&listing, gathered.content);
            if listing.needs_takeover && gathered.failures.is_empty() {
                self.rescue(listing.serial, listing.serial, true);
            }
        }
    }

    fn report(&self, gathered: &Gathered) {
        let reason = gathered.failures.iter().find_map(|(format, error)| match error {
            Error::TooLarge(_) => {
                Some(format!("its {format} was over the limit of 64 MiB, or of 128 MiB in all"))
            }
            Error::Silent if gathered.content.size() == 0 => Some(error.to_string()),
            _ => None,
        });
        reason.into_iter().for_each(|reason| self.engine.note_skipped(reason));
    }

    fn unlisted(&mut self, desktop: &dyn Desktop, error: &Error) {
        self.admit_partial(&Content::default());
        if matches!(error, Error::Silent | Error::Refused) {
            self.engine.note_skipped(error);
            // Asked twice, since the serial could otherwise be that of a copy made since.
            let serial =
                desktop.serial().ok().filter(|_| desktop.list(Instant::now() + ECHO_WINDOW).is_err());
            serial.into_iter().for_each(|serial| self.pass_over(serial, Fate::Unrecorded));
        }
    }

    fn pass_over(&mut self, serial: Serial, fate: Fate) {
        self.admit_partial(&Content::default());
        let (engine, mut state) = (self.engine, self.engine.board.state.lock());
        if serial <= state.latest() {
            return;
        }
        engine.release(&state, fate.clone());
        if let Fate::Empty = fate {
            state.emptied_at = serial;
            engine.board.advanced.notify_all();
        } else {
            engine.advance(&mut state, Held::unread(serial, fate));
        }
    }

    fn admit_partial(&mut self, next: &Content) {
        if let Some((listing, content)) = self.partial.take().filter(|(_, content)| !content.is_within(next))
        {
            self.admit(&listing, content);
        }
    }

    fn admit(&mut self, listing: &Listing, content: Content) {
        let engine = self.engine;
        if engine.fingerprints.knows(&content) {
            return self.pass_over(listing.serial, Fate::Withheld);
        }
        let mut state = engine.board.state.lock();
        let is_live = |last: &Held| last.serial > state.emptied_at || last.since.elapsed() < ECHO_WINDOW;
        if let Some(last) =
            state.last.clone().filter(|last| is_live(last) && is_echo(last, listing, &content))
        {
            let held = Held { serial: listing.serial, is_served: false, owner: listing.owner, ..last };
            engine.release(&state, Fate::Unrecorded);
            return engine.advance(&mut state, held);
        }
        drop(state);
        // Rules are for copies being made. One that is found at a start may have been through them.
        let scope = if self.author == Author::Found { Scope::Privacy } else { Scope::All };
        let effects = engine.judge(&content, listing.app.as_deref(), scope);
        let copy = Copy { content, entry: None, app: listing.app.clone(), author: self.author, effects };
        if let Err(error) = engine.place(copy, Some(listing)) {
            engine.note_skipped(error.message);
        }
    }
}

/// Whether a copy is the last one over again, with nobody having copied.
fn is_echo(last: &Held, listing: &Listing, content: &Content) -> bool {
    let Some(known) = last.content.as_ref().filter(|known| content.is_within(known)) else { return false };
    let is_same_owner = listing.owner.is_some() && listing.owner == last.owner;
    last.is_rule_output
        || last.since.elapsed() < ECHO_WINDOW && (is_same_owner || last.is_served || content != known)
}
