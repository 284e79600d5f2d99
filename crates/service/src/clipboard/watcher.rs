//! The thread that listens to the desktop, has each new copy captured, and reconnects when the desktop goes.

use std::iter;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use cliplog_desktop::{Backend, Desktop, Event};

use super::capture::Capture;
use super::state::Clipboard;
use crate::outcome::Outcome;
use crate::policy::Source;
use crate::timing::earliest;

const FIRST_RECONNECT_DELAY: Duration = Duration::from_millis(250);
const LONGEST_RECONNECT_DELAY: Duration = Duration::from_secs(2);

/// Turns the desktop's events and its own timers into calls of [`Capture`].
struct Watcher<'c> {
    clipboard: &'c Clipboard,
    capture: Capture<'c>,
}

impl Clipboard {
    /// Returns once the clipboard is closed.
    pub fn keep_watching(&self) {
        let events = self.connection.events();
        let mut watcher = Watcher { clipboard: self, capture: Capture::new(self) };
        let mut delay = FIRST_RECONNECT_DELAY;
        loop {
            if let Ok(desktop) = self.connection.desktop() {
                match watcher.watch(&desktop, &events) {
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
    fn watch(&mut self, in_use: &Arc<dyn Desktop>, events: &Receiver<Event>) -> Option<String> {
        let desktop = &**in_use;
        self.capture.source = Source::Found;
        // On X11 a value dies with its owner, and the owner was this daemon before its restart.
        if desktop.backend() == Backend::X11 {
            self.clipboard.put_back_last_served();
        }
        self.capture.capture_all(desktop);
        self.capture.source = Source::Copied;
        while !self.clipboard.is_closing() {
            let first = self.next_event(desktop, events)?;
            if !self.clipboard.connection.is_in_use(in_use) {
                return None;
            }
            // Owners that are about to exit wait until their copy has been read.
            let mut waiting_owners = Vec::new();
            for event in iter::once(first).chain(events.try_iter()) {
                match event {
                    Event::Changed => {}
                    Event::OwnerLeft { was, now, certain } => {
                        self.capture.capture_backlog(desktop);
                        self.capture.take_over(was, now, certain);
                    }
                    Event::Leaving(release) => waiting_owners.push(release),
                    Event::Lost(why) => return Some(why),
                }
            }
            if !self.clipboard.is_closing() {
                self.capture.capture_all(desktop);
            }
            for release in waiting_owners {
                release();
            }
        }
        None
    }

    /// Runs the timers that fall due while it waits.
    fn next_event(&mut self, desktop: &dyn Desktop, events: &Receiver<Event>) -> Option<Event> {
        while let Some(due_at) = earliest(self.capture.revival.due_at(), self.capture.poll_at) {
            if let Ok(event) = events.recv_timeout(due_at.saturating_duration_since(Instant::now())) {
                return Some(event);
            }
            if self.capture.poll_at == Some(due_at) {
                self.capture.poll(desktop);
            } else {
                self.clear_revived();
            }
        }
        events.recv().ok()
    }

    /// Clears what GNOME has brought back, but only if capture withheld it as a repeat of the password.
    fn clear_revived(&mut self) {
        let Some(serial) = self.capture.revival.take_suspect() else { return };
        let now = Instant::now();
        let outcome = self.clipboard.copy_at(serial, now).and_then(|copy| copy.ticket.wait(now));
        if matches!(outcome, Some(Outcome::Withheld))
            && let Err(error) = self.clipboard.clear(Some(serial))
        {
            tracing::debug!("a password that the desktop brought back was not cleared: {error}");
        }
    }
}
