//! Writing each format to the desktop's clipboard and reading it back, with nothing recorded.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use cliplog_desktop::{self as desktop, Desktop, Listing, Serial};
use cliplog_formats::{Content, Format, offers};
use cliplog_protocol::model::Check;
use cliplog_protocol::{Error, Reason, Result};
use parking_lot::MutexGuard;

use super::fetch::Fetcher;
use super::samples;
use super::state::{Clipboard, ClipboardState, KnownCopy};
use crate::outcome::{Outcome, Ticket};

const STEP_TIMEOUT: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const OVERTAKEN: &str = "something else was copied during the test, and is left as it is";

type CheckResult = std::result::Result<(), String>;

struct Test<'c> {
    clipboard: &'c Clipboard,
    desktop: Arc<dyn Desktop>,
    /// While it is held, capture takes no sample for a copy.
    state: MutexGuard<'c, ClipboardState>,
    /// The last state that the test made or found, with what that holds.
    serial: Serial,
    content: Content,
    is_overtaken: bool,
}

fn not_begun(why: &str) -> Error {
    let message = format!("The self-test has not begun, since {why}.");
    Error::new(Reason::InvalidArguments, message, "Copy a plain text, and run it again.")
}

impl Clipboard {
    pub fn self_test(&self) -> Result<Vec<Check>> {
        let desktop = self.desktop()?;
        if let Some(refusal) = desktop.refusal() {
            return Err(Error::unavailable(refusal));
        }
        let saved = self.save(&*desktop)?;
        let announced = self.connection.announcement_count();
        let content = saved.content.clone().unwrap_or_default();
        let mut test = Test {
            clipboard: self,
            desktop,
            state: self.state.lock(),
            serial: saved.serial,
            content,
            is_overtaken: false,
        };
        let mut results = Vec::from_iter(Format::OFFERED.map(|format| (format.name(), test.format(format))));
        results.push(("marker", test.marker()));
        let place = test.own_serial();
        drop(test);
        results.push(("put back", place.and_then(|serial| self.put_back(saved, serial))));
        results.push(("watching", self.await_announcement(announced)));
        let checks =
            results.into_iter().map(|(name, found)| Check { name: name.into(), problem: found.err() });
        Ok(checks.collect())
    }

    /// The present copy, with no content where the clipboard is empty.
    fn save(&self, desktop: &dyn Desktop) -> Result<KnownCopy> {
        self.catch_up();
        self.await_app_formats();
        let deadline = Instant::now() + STEP_TIMEOUT;
        let listing = desktop.list(deadline).map_err(Error::unavailable)?;
        let known =
            self.copy_at(listing.serial, deadline).ok_or_else(|| not_begun("the clipboard is changing"))?;
        // Its application could not clear what had been put back.
        if listing.marked || matches!(known.ticket.wait(deadline), Some(Outcome::Withheld)) {
            return Err(not_begun("the clipboard may hold a password"));
        }
        if listing.types.is_empty() || known.is_served {
            return Ok(known);
        }
        let fetcher = Fetcher { desktop, listing: &listing, deadline: Some(Instant::now() + STEP_TIMEOUT) };
        let mut gathered = fetcher.gather();
        let is_whole = gathered.failures.iter().all(|(_, error)| *error == desktop::Error::Refused);
        if !is_whole || gathered.content.size() == 0 {
            return Err(not_begun("what the clipboard holds could not be put back"));
        }
        fetcher.fetch(Format::Image, &mut gathered);
        Ok(KnownCopy { content: Some(gathered.content), ..known })
    }

    fn put_back(&self, saved: KnownCopy, replacing: Serial) -> CheckResult {
        let written = match saved.content {
            Some(_) => self.serve_again(saved, replacing),
            None => self.clear(Some(replacing)).map(drop),
        };
        written.map_err(|error| error.message.into())
    }

    fn await_announcement(&self, count_before: u64) -> CheckResult {
        let deadline = Instant::now() + STEP_TIMEOUT;
        while self.connection.announcement_count() == count_before {
            if Instant::now() >= deadline {
                return Err("the system announced no change, so copies are missed".into());
            }
            thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }
}

impl Test<'_> {
    fn format(&mut self, format: Format) -> CheckResult {
        let sample = samples::of(format);
        let listing = self.write(&sample, false)?;
        if listing.marked {
            return Err("it is taken for a password".into());
        }
        let sources = Vec::from_iter(self.desktop.backend().platform().sources(&listing.types, format));
        if sources.is_empty() {
            return Err("it is not listed after a write".into());
        }
        // The system makes further bitmaps of its own, while a further text type may lack letters.
        let tried = if format == Format::Image { sources.len() } else { 1 };
        for source in &sources[..tried] {
            let read = self.desktop.read(listing.serial, source.name, Instant::now() + STEP_TIMEOUT);
            let bytes = read.map_err(|error| format!("{} cannot be read: {error}", source.name))?;
            if !samples::has_survived(&sample, &source.representation(bytes)) {
                return Err(format!("{} does not read as it was written", source.name));
            }
        }
        Ok(())
    }

    fn marker(&mut self) -> CheckResult {
        let listing = self.write(&samples::concealed(), true)?;
        if listing.marked { Ok(()) } else { Err("a password's marker is not seen".into()) }
    }

    fn write(&mut self, sample: &Content, is_concealed: bool) -> std::result::Result<Listing, String> {
        let replacing = self.own_serial()?;
        let offers = offers(self.desktop.backend().platform(), sample, is_concealed);
        let written = self.desktop.write(offers, Some(replacing));
        let serial = written.map_err(|error| format!("it cannot be written: {error}"))?;
        self.pass_over(serial);
        self.content = sample.clone();
        self.list_own()
    }

    fn own_serial(&mut self) -> std::result::Result<Serial, String> {
        if self.is_overtaken {
            return Err(OVERTAKEN.into());
        }
        if self.desktop.serial() == Ok(self.serial) { Ok(self.serial) } else { Ok(self.list_own()?.serial) }
    }

    fn list_own(&mut self) -> std::result::Result<Listing, String> {
        let deadline = Instant::now() + STEP_TIMEOUT;
        let listing = self.desktop.list(deadline).map_err(|error| format!("it cannot be listed: {error}"))?;
        if listing.serial != self.serial {
            self.is_overtaken = !self.is_sample(&listing, deadline);
            if self.is_overtaken {
                return Err(OVERTAKEN.into());
            }
            self.pass_over(listing.serial);
        }
        Ok(listing)
    }

    /// Another manager may have taken the sample over, which is no copy of the user's.
    fn is_sample(&self, listing: &Listing, deadline: Instant) -> bool {
        if listing.is_remote {
            return false;
        }
        let found = Fetcher { desktop: &*self.desktop, listing, deadline: Some(deadline) }.gather().content;
        found.size() > 0 && found.iter().all(|value| samples::has_survived(&self.content, value))
    }

    fn pass_over(&mut self, serial: Serial) {
        self.serial = serial;
        self.clipboard.stop_serving(&self.state);
        self.clipboard.advance(&mut self.state, KnownCopy::unread(serial, Ticket::of(Outcome::Unrecorded)));
    }
}
