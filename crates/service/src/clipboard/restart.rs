//! Putting back the value that the daemon served before it was restarted.

use std::time::Instant;

use cliplog_protocol::{Result, without_panic};
use cliplog_store::Actor;

use super::capture::LISTING_TIMEOUT;
use super::state::Clipboard;
use crate::outcome::{Outcome, Ticket};

impl Clipboard {
    /// Only onto an empty clipboard, since anything else was copied later.
    pub fn put_back_last_served(&self) {
        if let Err(error) = without_panic(|| self.serve_if_empty()) {
            tracing::warn!("the last value was not put back: {error}");
        }
    }

    fn serve_if_empty(&self) -> Result<()> {
        let Some((id, content, app_formats)) = self.intake.last_served()? else { return Ok(()) };
        let Ok(listing) = self.desktop()?.list(Instant::now() + LISTING_TIMEOUT) else { return Ok(()) };
        if !listing.types.is_empty() {
            return Ok(());
        }
        self.serve(content, app_formats, Ticket::of(Outcome::Entry(id)), Actor::Owner, listing.serial)
    }
}
