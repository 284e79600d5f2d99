//! Taking a password off the clipboard after GNOME has brought it back.
//!
//! mutter takes some timed clears for the application's exit. It then offers the text itself, for good and
//! with no marker.

use std::time::{Duration, Instant};

use cliplog_desktop::{Backend, Desktop, Listing, Serial};

/// It may as well have been a real exit, with a paste about to follow.
const GRACE: Duration = Duration::from_secs(5);
const MUTTERS_TYPES: [&str; 4] = ["text/plain;charset=utf-8", "UTF8_STRING", "TARGETS", "TIMESTAMP"];

/// Watches for mutter's offer of a marked copy, and says when it is due to be cleared.
#[derive(Default)]
pub(super) struct Revival {
    was_marked: bool,
    /// The state that looks like mutter's own offer of a marked copy, and when it came.
    suspect: Option<(Serial, Instant)>,
}

impl Revival {
    /// For each new state of the clipboard.
    pub fn note(&mut self, desktop: &dyn Desktop, listing: &Listing) {
        if listing.types.is_empty() {
            return;
        }
        let is_through_xwayland = desktop.backend() == Backend::X11 && !desktop.names_applications();
        let is_mutters = is_through_xwayland
            && listing.app.is_none()
            && listing.types.iter().all(|name| MUTTERS_TYPES.contains(&name.as_str()));
        // It may be announced more than once.
        let follows_marked = self.was_marked || self.suspect.is_some();
        self.suspect = (is_mutters && follows_marked).then(|| (listing.serial, Instant::now()));
        self.was_marked = listing.marked;
    }

    pub fn due_at(&self) -> Option<Instant> {
        self.suspect.map(|(_, since)| since + GRACE)
    }

    pub fn take_suspect(&mut self) -> Option<Serial> {
        self.suspect.take().map(|(serial, _)| serial)
    }
}
