//! Storing what was made from an entry outside any transaction, such as a thumbnail.

use cliplog_protocol::Result;
use cliplog_store::{Actor, Derivation, Entry};

use super::loading::unchanged_entry;
use super::state::History;

impl History {
    /// Does nothing where the entry has been edited or erased meanwhile.
    pub(super) fn store_derived(&self, entry: &Entry, what: Derivation, bytes: &[u8]) -> Result<()> {
        self.change(Actor::Owner, |batch| {
            if unchanged_entry(batch, entry)?.is_some() {
                batch.derive(entry.id, what, Some(bytes))?;
            }
            Ok(())
        })
    }
}
