//! The thread that fetches each new copy.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use cliplog_desktop::{Backend, Desktop, Error, Event, Listing, Serial};
use cliplog_formats::Content;

use super::app_formats::SlowTypes;
use super::echoes::ECHO_WINDOW;
use super::fetch::{Fetcher, Gathered};
use super::following::resembles;
use super::late_markers::{LateMarkers, may_be_the_same};
use super::revival::Revival;
use super::rule_output::{Likeness, RuleOutput};
use super::state::{Clipboard, KnownCopy};
use crate::outcome::{Outcome, Ticket};
use crate::policy::{Arrival, Labels, Privacy, Source};

const LISTING_TIMEOUT: Duration = Duration::from_secs(10);
const CAPTURE_TRIES: u32 = 2;
const FIRST_RECONNECT_DELAY: Duration = Duration::from_millis(250);
const LONGEST_RECONNECT_DELAY: Duration = Duration::from_secs(2);

const REPEATS_WITHHELD: &str =
    "it repeats a text that was just withheld; to keep it, copy something else and wait two minutes";
const FOLLOWS_WITHHELD: &str = "it came straight after a password that could not be read, and may repeat it";

struct Fetched {
    listing: Listing,
    content: Content,
    address: Option<String>,
}

struct Watcher<'c> {
    clipboard: &'c Clipboard,
    /// A copy that the next one cut short. It may be the same copy, announced twice.
    partial: Option<Fetched>,
    /// The types of the last copy that was no echo.
    last_types: Vec<String>,
    slow_types: SlowTypes,
    /// When a withheld copy went before its text could be fingerprinted.
    missed_password_at: Option<Instant>,
    late_markers: LateMarkers,
    revival: Revival,
    /// When to look for a copy that was not announced.
    poll_at: Option<Instant>,
    source: Source,
}

impl Clipboard {
    /// Returns once the clipboard is closed.
    pub fn keep_watching(&self) {
        let events = self.connection.events();
        let mut watcher = Watcher {
            clipboard: self,
            partial: None,
            last_types: Vec::new(),
            slow_types: SlowTypes::default(),
            missed_password_at: None,
            late_markers: LateMarkers::default(),
            revival: Revival::default(),
            poll_at: None,
            source: Source::Found,
        };
        let mut delay = FIRST_RECONNECT_DELAY;
        loop {
            if let Ok(desktop) = self.connection.desktop() {
                match watcher.follow(&desktop, &events) {
                    Some(why) => self.connection.disconnect(&desktop, why),
                    None if self.is_closing() => return,
                    None => continue,
                }
                delay = FIRST_RECONNECT_DELAY;
            }
            drop(events.recv_timeout(delay));
            if self.is_closing() {
                return;
            }
            delay = (delay * 2).min(LONGEST_RECONNECT_DELAY);
            self.connection.connect();
        }
    }
}

impl Watcher<'_> {
    /// Returns why the connection ended, or `None` where the clipboard is closed or has moved on.
    fn follow(&mut self, in_use: &Arc<dyn Desktop>, events: &Receiver<Event>) -> Option<String> {
        let desktop = &**in_use;
        self.source = Source::Found;
        // On X11 a value dies with its owner, and the owner was this daemon before its restart.
        if desktop.backend() == Backend::X11 {
            self.clipboard.put_back_last_served();
        }
        self.capture(desktop);
        self.source = Source::Copied;
        while !self.clipboard.is_closing() {
            let first = self.next_event(desktop, events)?;
            if !self.clipboard.connection.is_in_use(in_use) {
                return None;
            }
            let mut leavers = Vec::new();
            for event in std::iter::once(first).chain(events.try_iter()) {
                match event {
                    Event::Changed => {}
                    Event::OwnerLeft { was, now, certain } => {
                        self.capture_backlog(desktop);
                        self.rescue(was, now, certain);
                    }
                    Event::Leaving(release) => leavers.push(release),
                    Event::Lost(why) => return Some(why),
                }
            }
            if !self.clipboard.is_closing() {
                self.capture(desktop);
            }
            for release in leavers {
                release();
            }
        }
        None
    }

    fn next_event(&mut self, desktop: &dyn Desktop, events: &Receiver<Event>) -> Option<Event> {
        while let Some(due_at) = self.revival.due_at().into_iter().chain(self.poll_at).min() {
            if let Ok(event) = events.recv_timeout(due_at.saturating_duration_since(Instant::now())) {
                return Some(event);
            }
            if self.poll_at == Some(due_at) { self.poll(desktop) } else { self.clear_revived() }
        }
        events.recv().ok()
    }

    fn poll(&mut self, desktop: &dyn Desktop) {
        self.poll_at = desktop.look_for_unannounced().map(|delay| Instant::now() + delay);
    }

    /// It is the password only if it was withheld as a repeat of it.
    fn clear_revived(&mut self) {
        let Some(serial) = self.revival.take_suspect() else { return };
        let now = Instant::now();
        let outcome = self.clipboard.copy_at(serial, now).and_then(|copy| copy.ticket.wait(now));
        if matches!(outcome, Some(Outcome::Withheld))
            && let Err(error) = self.clipboard.clear(Some(serial))
        {
            tracing::debug!("a password that the desktop brought back was not cleared: {error}");
        }
    }

    /// Keeps a copy on the clipboard after its application has left.
    fn rescue(&mut self, was: Serial, now: Serial, certain: bool) {
        self.take_partial();
        let last = self.clipboard.state.lock().last.clone();
        let Some(copy) = last.filter(|last| last.serial == was && !last.is_served) else { return };
        let is_wanted = certain || self.clipboard.intake.policy().config.keep_on_wayland;
        if is_wanted && let Err(error) = self.clipboard.serve_again(copy, now) {
            tracing::debug!("a copy was not kept after its application left: {error}");
        }
    }

    fn capture(&mut self, desktop: &dyn Desktop) {
        self.capture_next(desktop);
        self.capture_backlog(desktop);
    }

    fn capture_backlog(&mut self, desktop: &dyn Desktop) {
        while desktop.has_backlog() && !self.clipboard.is_closing() {
            self.capture_next(desktop);
        }
    }

    fn capture_next(&mut self, desktop: &dyn Desktop) {
        let listing = match desktop.list_to_capture(Instant::now() + LISTING_TIMEOUT) {
            Ok(listing) => listing,
            Err(error) => return self.unlisted(desktop, &error),
        };
        let is_known = listing.serial <= self.clipboard.state.lock().latest();
        if is_known {
            return self.take_partial();
        }
        // A panic leaves the count standing for when this thread starts again.
        let capturing = &self.clipboard.capturing;
        let before = capturing.lock().filter(|&(serial, _)| serial == listing.serial);
        let failures = before.map_or(0, |(_, tries)| tries);
        if failures >= CAPTURE_TRIES {
            self.clipboard.intake.note_skipped("the daemon met a fault each time that it read it".into());
            return self.pass_over(listing.serial, Outcome::Unrecorded);
        }
        *capturing.lock() = Some((listing.serial, failures + 1));
        self.capture_new(desktop, listing);
        *capturing.lock() = None;
    }

    fn capture_new(&mut self, desktop: &dyn Desktop, listing: Listing) {
        let intake = &self.clipboard.intake;
        self.poll(desktop);
        self.revival.note(desktop, &listing);
        let fetcher = Fetcher { desktop, listing: &listing, deadline: None };
        let can_grow = desktop.backend().copies_can_grow();
        let labels = match fetcher.labels() {
            Ok(labels) => labels,
            Err(error) if is_lost_to(desktop, &error) => {
                intake.note_skipped(error.to_string());
                return self.pass_over(listing.serial, Outcome::Unrecorded);
            }
            // The next state may be the copy before, with its marker.
            Err(Error::Changed) if can_grow => return,
            Err(_) => return self.take_partial(),
        };
        if let Some(reason) = intake.policy().reason_to_withhold(&labels) {
            return self.withhold(&fetcher, reason);
        }
        if listing.types.is_empty() {
            return self.pass_over(listing.serial, Outcome::Empty);
        }
        let may_be_that_password =
            self.missed_password_at.take().is_some_and(|at| at.elapsed() < ECHO_WINDOW);
        if may_be_that_password {
            return self.pass_over_withheld(listing.serial, FOLLOWS_WITHHELD.into());
        }
        if intake.is_paused() {
            return self.pass_over_in_pause(&fetcher);
        }
        let gathered = fetcher.gather();
        let adds_nothing = |partial: &Fetched| gathered.content.is_within(&partial.content);
        if can_grow && gathered.was_interrupted() && self.partial.as_ref().is_some_and(adds_nothing) {
            return;
        }
        self.partial.take_if(|partial| partial.content.is_within(&gathered.content));
        self.take_partial();
        if let Some(reason) = gathered.loss() {
            intake.note_skipped(reason);
        }
        if gathered.content.size() == 0 {
            self.pass_over(listing.serial, Outcome::Unrecorded);
        } else {
            self.take_gathered(&fetcher, &labels, gathered);
        }
    }

    fn take_gathered(&mut self, fetcher: &Fetcher, labels: &Labels, gathered: Gathered) {
        let (clipboard, listing) = (self.clipboard, fetcher.listing);
        let address = labels.source_of(&gathered.content);
        let fetched = Fetched { listing: listing.clone(), content: gathered.content.clone(), address };
        let settled = fetcher.desktop.await_settled(listing.serial, Instant::now() + LISTING_TIMEOUT);
        if gathered.was_interrupted() || settled.is_err() {
            self.partial = Some(fetched);
            return;
        }
        clipboard.state.lock().text_type = gathered.text_type.clone().map(|name| (listing.serial, name));
        let mut app_types = Vec::new();
        if clipboard.intake.policy().config.keep_app_formats {
            app_types = self.slow_types.worth_asking(fetcher, &gathered);
        }
        if app_types.is_empty() {
            self.take(fetched);
        } else {
            clipboard.begin_asking(listing, labels);
            self.take(fetched);
            // An echo with other types is another manager's, whose own formats must not replace the copy's.
            let is_from_its_application = self.last_types == listing.types;
            clipboard.complete(
                fetcher,
                if is_from_its_application { &app_types } else { &[] },
                &mut self.slow_types,
            );
        }
        if listing.needs_takeover && gathered.failures.is_empty() {
            self.rescue(listing.serial, listing.serial, true);
        }
    }

    /// Its text is fetched only to be known again, where it came or comes with no marker.
    fn withhold(&mut self, fetcher: &Fetcher, reason: String) {
        let (clipboard, listing) = (self.clipboard, fetcher.listing);
        // Reading it would fetch it from the other device.
        if listing.is_remote {
            return self.pass_over_withheld(listing.serial, reason);
        }
        let partial = self.partial.take();
        self.pass_over_withheld(listing.serial, reason);
        let text = fetcher.text();
        clipboard.remember_withheld(&text.content);
        self.missed_password_at = (!text.failures.is_empty()).then(Instant::now);
        if listing.marked {
            self.late_markers.take_back(&text.content, &*clipboard.intake);
        }
        if let Some(partial) = partial
            && !may_be_the_same(&partial.listing, &partial.content, fetcher, &text.content)
        {
            self.take(partial);
        }
    }

    fn pass_over_withheld(&mut self, serial: Serial, reason: String) {
        self.clipboard.intake.note_withheld(reason);
        self.pass_over(serial, Outcome::Withheld);
    }

    /// A password that comes back must stay withheld after its fingerprint would have lapsed.
    fn pass_over_in_pause(&mut self, fetcher: &Fetcher) {
        let (clipboard, serial) = (self.clipboard, fetcher.listing.serial);
        let text = (!clipboard.fingerprints.is_empty()).then(|| fetcher.text().content);
        let Some(repeated) = text.filter(|text| clipboard.repeats_withheld(text)) else {
            return self.pass_over(serial, Outcome::Unrecorded);
        };
        self.pass_over_withheld(serial, REPEATS_WITHHELD.into());
        clipboard.remember_withheld(&repeated);
    }

    fn unlisted(&mut self, desktop: &dyn Desktop, error: &Error) {
        self.take_partial();
        if !is_lost_to(desktop, error) {
            return;
        }
        self.clipboard.intake.note_skipped(error.to_string());
        // Asked twice, since the serial could otherwise be that of a copy made since.
        if let Ok(serial) = desktop.serial()
            && desktop.list(Instant::now() + ECHO_WINDOW).is_err()
        {
            self.pass_over(serial, Outcome::Unrecorded);
        }
    }

    fn pass_over(&mut self, serial: Serial, outcome: Outcome) {
        self.take_partial();
        let clipboard = self.clipboard;
        let mut state = clipboard.state.lock();
        if serial <= state.latest() {
            return;
        }
        clipboard.stop_serving(&state);
        if let Outcome::Empty = outcome {
            clipboard.advance_to_empty(&mut state, serial);
        } else {
            clipboard.advance(&mut state, KnownCopy::unread(serial, Ticket::of(outcome)));
        }
    }

    fn take_partial(&mut self) {
        if let Some(partial) = self.partial.take() {
            self.take(partial);
        }
    }

    fn take(&mut self, Fetched { listing, content, address }: Fetched) {
        let clipboard = self.clipboard;
        let repeats_withheld = clipboard.repeats_withheld(&content);
        let likeness = |output: &RuleOutput| output.likeness(&content);
        let likeness = clipboard.state.lock().rule_output.as_ref().map_or(Likeness::Unlike, likeness);
        let followed = clipboard.state.lock().last.clone().filter(|last| last.copied_elsewhere_at.is_some());
        let repeats_followed = followed
            .and_then(|last| last.content)
            .is_some_and(|served| likeness != Likeness::Unlike || resembles(&content, &served));
        if !repeats_withheld
            && clipboard.absorb_echo(&listing, &content, likeness == Likeness::Same, repeats_followed)
        {
            return;
        }
        self.last_types.clone_from(&listing.types);
        // What is only found on the clipboard sets no action off, and no other device's clipboard.
        let source = if likeness == Likeness::Unlike && !repeats_followed {
            self.source.clone()
        } else {
            Source::Found
        };
        let arrival = Arrival {
            app: listing.app.clone(),
            app_id: listing.app_id.clone(),
            address,
            known_as: if repeats_withheld { Privacy::Withheld } else { Privacy::Open },
            ..Arrival::new(content, source)
        };
        let verdict = clipboard.intake.admit(arrival);
        if verdict.privacy == Privacy::Withheld {
            let cause = verdict.effects.fired.first().map_or(REPEATS_WITHHELD, String::as_str);
            clipboard.intake.note_withheld(cause.into());
        }
        let (copy, result) = (verdict.content().clone(), verdict.effects.result.clone());
        let can_grow = clipboard.desktop().is_ok_and(|desktop| desktop.backend().copies_can_grow());
        match clipboard.place(verdict, Some(&listing)) {
            Ok(recording) if can_grow => self.late_markers.note(&copy, result.as_ref(), recording),
            Ok(_) => {}
            Err(error) => clipboard.intake.note_skipped(error.message.into()),
        }
    }
}

/// Whether the error costs this copy. After a change or a new connection, capture begins anew.
fn is_lost_to(desktop: &dyn Desktop, error: &Error) -> bool {
    match error {
        Error::Silent | Error::Refused => true,
        Error::Unavailable(_) => desktop.serial().is_ok(),
        Error::Changed | Error::TooLarge(_) => false,
    }
}
