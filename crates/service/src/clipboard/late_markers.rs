//! A password whose marker comes after its text. Mostly the text has not been let through by then.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use cliplog_desktop::Listing;
use cliplog_formats::{Content, Format};

use super::fetch::Fetcher;
use super::intake::Intake;
use crate::outcome::{Outcome, Ticket};

/// A marked copy so long after a bare one of the same text is taken for a copy of its own.
const LATEST_MARKER: Duration = Duration::from_secs(10);
const RECORDING_TIMEOUT: Duration = Duration::from_secs(10);

/// The recordings of the last text, which a marker may yet follow.
#[derive(Default)]
pub(super) struct LateMarkers {
    hasher: RandomState,
    /// Of the text, and of what a rule made of it. The text itself must not outlive a forget.
    hashes: Vec<u64>,
    recordings: Vec<(Ticket, Instant)>,
}

impl LateMarkers {
    fn hash(&self, content: &Content) -> Option<u64> {
        content.get(Format::Text).map(|text| self.hasher.hash_one(&text.bytes))
    }

    fn knows(&self, content: &Content) -> bool {
        self.hash(content).is_some_and(|hash| self.hashes.contains(&hash))
    }

    fn drop_old(&mut self) {
        self.recordings.retain(|(_, at)| at.elapsed() < LATEST_MARKER);
    }

    /// Each type that joins a copy can make a recording of its own.
    pub fn note(&mut self, copy: &Content, result: Option<&Content>, recording: Ticket) {
        if !self.knows(copy) {
            self.recordings.clear();
        }
        self.drop_old();
        self.hashes = [copy].into_iter().chain(result).filter_map(|content| self.hash(content)).collect();
        self.recordings.push((recording, Instant::now()));
    }

    /// Erases the entries that were made for the text that is now marked.
    pub fn take_back(&mut self, marked: &Content, intake: &dyn Intake) {
        if !self.knows(marked) {
            return;
        }
        self.drop_old();
        let deadline = Instant::now() + RECORDING_TIMEOUT;
        let mut ids = Vec::new();
        for (ticket, _) in self.recordings.drain(..) {
            if let Some(Outcome::Entry(id)) = ticket.wait(deadline) {
                ids.push(id);
            }
        }
        for &id in &ids {
            let copies = ids.iter().filter(|&&other| other == id).count();
            if let Err(error) = intake.take_back(id, copies as u64) {
                tracing::error!("entry {id} was marked as a password too late, and is not erased: {error}");
            }
        }
    }
}

/// Whether a copy may be the withheld one that came straight after it, of which only the text is read.
pub(super) fn may_be_the_same(
    listed: &Listing,
    copy: &Content,
    later: &Fetcher,
    later_text: &Content,
) -> bool {
    if let Some(text) = later_text.get(Format::Text) {
        return copy.get(Format::Text) == Some(text);
    }
    let Listing { marked, types, owner, .. } = later.listing;
    let has_only_grown = listed.types.iter().all(|name| types.contains(name));
    // A copy outlives the window of its owner.
    let is_same_owner = owner.is_none() || *owner == listed.owner;
    later.desktop.backend().copies_can_grow() && *marked && has_only_grown && is_same_owner
}
