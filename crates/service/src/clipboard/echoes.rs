//! Telling a copy that is only announced again from one that somebody has made.

use std::time::Duration;

use cliplog_desktop::Listing;
use cliplog_formats::Content;

use super::state::{Clipboard, KnownCopy};

/// Desktops and other managers announce a copy again within this time; people do not.
pub(super) const ECHO_WINDOW: Duration = Duration::from_millis(500);
/// The same for another device's copy, which a manager may take a while to encode anew.
const FOLLOWED_ECHO_WINDOW: Duration = Duration::from_secs(3);

impl Clipboard {
    /// Says whether the copy was the last one over again.
    pub(super) fn absorb_echo(
        &self,
        listing: &Listing,
        content: &Content,
        repeats_output: bool,
        repeats_followed: bool,
    ) -> bool {
        let mut state = self.state.lock();
        let Some(last) = &state.last else { return false };
        let is_live = last.serial > state.emptied_at || last.since.elapsed() < ECHO_WINDOW;
        let is_output_again = repeats_output && last.is_rule_output;
        let is_taken_over = repeats_followed && last.since.elapsed() < FOLLOWED_ECHO_WINDOW;
        let is_repeat = is_taken_over || (is_live && (is_output_again || is_echo(last, listing, content)));
        if !is_repeat {
            return false;
        }
        let echo =
            KnownCopy { serial: listing.serial, is_served: false, owner: listing.owner, ..last.clone() };
        self.stop_serving(&state);
        self.advance(&mut state, echo);
        true
    }
}

/// Whether a copy is the last one over again, with nobody having copied.
fn is_echo(last: &KnownCopy, listing: &Listing, content: &Content) -> bool {
    let Some(known) = last.content.as_ref().filter(|known| content.is_within(known)) else { return false };
    let is_same_owner = listing.owner.is_some() && listing.owner == last.owner;
    let looks_automatic = is_same_owner || last.is_served || content != known;
    last.is_rule_output || (last.since.elapsed() < ECHO_WINDOW && looks_automatic)
}
