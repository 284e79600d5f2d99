//! Capturing each new state of the clipboard: listing it, fetching it, and handing it to `admit`.

use std::time::{Duration, Instant};

use cliplog_desktop::{Desktop, Error, Listing, Serial};
use cliplog_formats::Content;

use super::app_formats::SlowTypes;
use super::echoes::ECHO_WINDOW;
use super::fetch::{Fetcher, Gathered};
use super::following::resembles;
use super::late_markers::{LateMarkers, may_be_the_same};
use super::revival::Revival;
use super::rule_output::Likeness;
use super::state::{Clipboard, KnownCopy};
use crate::outcome::{Outcome, Ticket};
use crate::policy::{Arrival, Labels, Privacy, Source};

pub(super) const LISTING_TIMEOUT: Duration = Duration::from_secs(10);
const CAPTURE_TRIES: u32 = 2;

const REPEATS_WITHHELD: &str =
    "it repeats a text that was just withheld; to keep it, copy something else and wait two minutes";
const FOLLOWS_WITHHELD: &str = "it came straight after a password that could not be read, and may repeat it";

/// A copy that has been read, and not yet admitted.
struct Fetched {
    listing: Listing,
    content: Content,
    address: Option<String>,
}

/// What capture remembers from one state of the clipboard to the next.
pub(super) struct Capture<'c> {
    clipboard: &'c Clipboard,
    /// A copy that the next one cut short. It may be the same copy, announced twice.
    partial: Option<Fetched>,
    /// The types of the last copy that was no echo.
    last_types: Vec<String>,
    slow_types: SlowTypes,
    /// When a withheld copy went before its text could be fingerprinted.
    missed_password_at: Option<Instant>,
    late_markers: LateMarkers,
    pub revival: Revival,
    /// When to look for a copy that was not announced.
    pub poll_at: Option<Instant>,
    /// `Found` for what a desktop holds when watching begins, and `Copied` from then on.
    pub source: Source,
}

impl<'c> Capture<'c> {
    pub fn new(clipboard: &'c Clipboard) -> Self {
        Self {
            clipboard,
            partial: None,
            last_types: Vec::new(),
            slow_types: SlowTypes::default(),
            missed_password_at: None,
            late_markers: LateMarkers::default(),
            revival: Revival::default(),
            poll_at: None,
            source: Source::Found,
        }
    }

    pub fn poll(&mut self, desktop: &dyn Desktop) {
        self.poll_at = desktop.look_for_unannounced().map(|delay| Instant::now() + delay);
    }

    /// Keeps a copy on the clipboard after its application has left.
    pub fn take_over(&mut self, was: Serial, now: Serial, certain: bool) {
        self.flush_partial();
        let last = self.clipboard.state.lock().last.clone();
        let Some(copy) = last.filter(|last| last.serial == was && !last.is_served) else { return };
        let is_wanted = certain || self.clipboard.intake.policy().config.keep_on_wayland;
        if is_wanted && let Err(error) = self.clipboard.serve_again(copy, now) {
            tracing::debug!("a copy was not kept after its application left: {error}");
        }
    }

    pub fn capture_all(&mut self, desktop: &dyn Desktop) {
        self.capture_next(desktop);
        self.capture_backlog(desktop);
    }

    pub fn capture_backlog(&mut self, desktop: &dyn Desktop) {
        while desktop.has_backlog() && !self.clipboard.is_closing() {
            self.capture_next(desktop);
        }
    }

    fn capture_next(&mut self, desktop: &dyn Desktop) {
        let listing = match desktop.list_to_capture(Instant::now() + LISTING_TIMEOUT) {
            Ok(listing) => listing,
            Err(error) => return self.handle_listing_error(desktop, &error),
        };
        let is_known = listing.serial <= self.clipboard.state.lock().latest();
        if is_known {
            return self.flush_partial();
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
            Err(error) if loses_the_copy(desktop, &error) => {
                intake.note_skipped(error.to_string());
                return self.pass_over(listing.serial, Outcome::Unrecorded);
            }
            // The next state may be the copy before, with its marker.
            Err(Error::Changed) if can_grow => return,
            Err(_) => return self.flush_partial(),
        };
        if let Some(reason) = intake.policy().reason_to_withhold(&labels) {
            return self.withhold(&fetcher, reason);
        }
        if listing.types.is_empty() {
            return self.pass_over(listing.serial, Outcome::Empty);
        }
        let missed_password_at = self.missed_password_at.take();
        let may_repeat_password = missed_password_at.is_some_and(|at| at.elapsed() < ECHO_WINDOW);
        if may_repeat_password {
            return self.pass_over_withheld(listing.serial, FOLLOWS_WITHHELD.into());
        }
        if intake.is_paused() {
            return self.pass_over_in_pause(&fetcher);
        }
        self.fetch_copy(&fetcher, &labels);
    }

    fn fetch_copy(&mut self, fetcher: &Fetcher, labels: &Labels) {
        let gathered = fetcher.gather();
        let may_still_grow = fetcher.desktop.backend().copies_can_grow() && gathered.was_interrupted();
        let adds_nothing = |partial: &Fetched| gathered.content.is_within(&partial.content);
        if may_still_grow && self.partial.as_ref().is_some_and(adds_nothing) {
            return;
        }
        let completes_partial =
            self.partial.as_ref().is_some_and(|partial| partial.content.is_within(&gathered.content));
        if completes_partial {
            self.partial = None;
        }
        self.flush_partial();
        if let Some(reason) = gathered.loss() {
            self.clipboard.intake.note_skipped(reason);
        }
        if gathered.content.size() == 0 {
            self.pass_over(fetcher.listing.serial, Outcome::Unrecorded);
        } else {
            self.admit_with_app_formats(fetcher, labels, gathered);
        }
    }

    fn admit_with_app_formats(&mut self, fetcher: &Fetcher, labels: &Labels, gathered: Gathered) {
        let clipboard = self.clipboard;
        let listing = fetcher.listing;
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
            self.admit_copy(fetched);
        } else {
            clipboard.begin_app_formats(listing, labels);
            self.admit_copy(fetched);
            // An echo with other types is another manager's, whose own formats must not replace the copy's.
            let is_from_its_application = self.last_types == listing.types;
            if !is_from_its_application {
                app_types.clear();
            }
            clipboard.fetch_app_formats(fetcher, &app_types, &mut self.slow_types);
        }
        if listing.needs_takeover && gathered.failures.is_empty() {
            self.take_over(listing.serial, listing.serial, true);
        }
    }

    /// The text is fetched only to recognise it where it comes without its marker, earlier or later.
    fn withhold(&mut self, fetcher: &Fetcher, reason: String) {
        let clipboard = self.clipboard;
        let listing = fetcher.listing;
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
            self.admit_copy(partial);
        }
    }

    fn pass_over_withheld(&mut self, serial: Serial, reason: String) {
        self.clipboard.intake.note_withheld(reason);
        self.pass_over(serial, Outcome::Withheld);
    }

    /// A password that comes back must stay withheld after its fingerprint would have lapsed.
    fn pass_over_in_pause(&mut self, fetcher: &Fetcher) {
        let clipboard = self.clipboard;
        let serial = fetcher.listing.serial;
        if clipboard.fingerprints.is_empty() {
            return self.pass_over(serial, Outcome::Unrecorded);
        }
        let text = fetcher.text().content;
        if !clipboard.repeats_withheld(&text) {
            return self.pass_over(serial, Outcome::Unrecorded);
        }
        self.pass_over_withheld(serial, REPEATS_WITHHELD.into());
        clipboard.remember_withheld(&text);
    }

    fn handle_listing_error(&mut self, desktop: &dyn Desktop, error: &Error) {
        self.flush_partial();
        if !loses_the_copy(desktop, error) {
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

    /// Moves on to the state `serial` without recording it.
    fn pass_over(&mut self, serial: Serial, outcome: Outcome) {
        self.flush_partial();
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

    fn flush_partial(&mut self) {
        if let Some(partial) = self.partial.take() {
            self.admit_copy(partial);
        }
    }

    fn admit_copy(&mut self, Fetched { listing, content, address }: Fetched) {
        let clipboard = self.clipboard;
        let repeats_withheld = clipboard.repeats_withheld(&content);
        let likeness = self.likeness_to_rule_output(&content);
        let repeats_followed = self.repeats_followed(&content, &likeness);
        let repeats_output = likeness == Likeness::Same;
        if !repeats_withheld && clipboard.absorb_echo(&listing, &content, repeats_output, repeats_followed) {
            return;
        }
        self.last_types.clone_from(&listing.types);
        // A copy that counts as found runs no action, and other devices' clipboards do not follow it.
        let is_new = likeness == Likeness::Unlike && !repeats_followed;
        let source = if is_new { self.source.clone() } else { Source::Found };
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
        let copy = verdict.content().clone();
        let result = verdict.effects.result.clone();
        let can_grow = clipboard.desktop().is_ok_and(|desktop| desktop.backend().copies_can_grow());
        match clipboard.place(verdict, Some(&listing)) {
            Ok(recording) if can_grow => self.late_markers.note(&copy, result.as_ref(), recording),
            Ok(_) => {}
            Err(error) => clipboard.intake.note_skipped(error.message.into()),
        }
    }

    fn likeness_to_rule_output(&self, content: &Content) -> Likeness {
        let state = self.clipboard.state.lock();
        state.rule_output.as_ref().map_or(Likeness::Unlike, |output| output.likeness(content))
    }

    /// Whether it is another device's copy, which the daemon served and a manager has offered anew.
    fn repeats_followed(&self, content: &Content, likeness: &Likeness) -> bool {
        let last = self.clipboard.state.lock().last.clone();
        let followed = last.filter(|last| last.copied_elsewhere_at.is_some());
        let Some(served) = followed.and_then(|last| last.content) else { return false };
        *likeness != Likeness::Unlike || resembles(content, &served)
    }
}

/// Whether the error costs this copy. After a change or a new connection, capture begins anew.
fn loses_the_copy(desktop: &dyn Desktop, error: &Error) -> bool {
    match error {
        Error::Silent | Error::Refused => true,
        Error::Unavailable(_) => desktop.serial().is_ok(),
        Error::Changed | Error::TooLarge(_) => false,
    }
}
