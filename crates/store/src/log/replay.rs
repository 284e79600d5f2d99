//! Making the projections again from the events.
//!
//! A replay commits as it goes and notes where it is, so it can be cut off at any point. It changes
//! no event and no blob. That is the whole of a migration from format 1.

use redb::ReadableTable;

use super::batch::Batch;
use super::event::Event;
use super::projection::event_rows;
use crate::error::{Error, Result};

impl Batch<'_> {
    /// Throws the projections away and makes them again from the log.
    pub fn replay(&mut self) -> Result<()> {
        self.reader.tables.save_marks()?;
        self.reader.tables.clear_projections()?;
        self.counters.clear_weights();
        self.counters.replay_from = Some(0);
        self.continue_replay(u64::MAX).map(drop)
    }

    /// Projects at most `limit` more events, and says whether the replay is finished.
    pub(crate) fn continue_replay(&mut self, limit: u64) -> Result<bool> {
        for _ in 0..limit {
            let Some(from) = self.counters.replay_from else { break };
            let Some((number, event)) = self.first_event_from(from)? else {
                self.counters.replay_from = None;
                break;
            };
            self.counters.replay_from = Some(number + 1);
            match event.and_then(|event| self.project_again(number, &event)) {
                // One damaged event must not keep the rest of a history from opening.
                Err(Error::Damaged(what)) => tracing::warn!("event {number} is passed over: {what}"),
                projected => projected?,
            }
        }
        let is_finished = self.counters.replay_from.is_none();
        if is_finished {
            self.restore_marks()?;
            self.reader.drop_vectors_of_no_entry()?;
        }
        Ok(is_finished)
    }

    /// The inner error is that of an event that does not decode.
    fn first_event_from(&self, from: u64) -> Result<Option<(u64, Result<Event>)>> {
        let Some(row) = self.tables.events.range(from..)?.next() else { return Ok(None) };
        let (number, bytes) = row?;
        Ok(Some((number.value(), Event::decode_row(number.value(), bytes.value()))))
    }

    fn project_again(&mut self, number: u64, event: &Event) -> Result<()> {
        let Some(id) = event.change.entry() else { return self.add_rows(event_rows(number, event)) };
        let before = self.entry(id)?;
        self.project(before, number, event).map(drop)
    }
}
