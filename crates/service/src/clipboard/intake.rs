//! What the clipboard needs from whoever keeps its copies.

use std::sync::Arc;

use cliplog_formats::{Content, RawValue};
use cliplog_protocol::Result;
use cliplog_protocol::model::EntryId;
use cliplog_protocol::time::Micros;

use crate::outcome::Ticket;
use crate::policy::{Arrival, LiveFacts, Policy, Verdict};

pub(crate) trait Intake: Send + Sync {
    fn policy(&self) -> Arc<Policy>;
    fn now(&self) -> Micros;
    fn is_paused(&self) -> bool;
    fn admit(&self, arrival: Arrival) -> Verdict;
    /// It does not wait for the disk.
    fn record(&self, verdict: Verdict) -> Ticket;
    /// Gives the entry of the recording `copy` its application's own formats.
    fn complete(&self, copy: Ticket, verdict: Verdict) -> Ticket;
    /// Erases the entry, unless it was there before its last so many copies.
    fn take_back(&self, id: EntryId, copies: u64) -> Result<()>;
    /// Says which entry the daemon itself has on the clipboard, so that a restart can put it back.
    fn note_served(&self, entry: Option<Ticket>) -> Ticket;
    fn last_served(&self) -> Result<Option<(EntryId, Content, Vec<RawValue>)>>;
    fn note_skipped(&self, reason: String);
    fn note_withheld(&self, reason: String);
    fn live_facts(&self, content: &Content, entry: Option<EntryId>) -> Result<LiveFacts>;
}
