//! Keeps what is hidden or pinned so through a replay, even where the event that said so is damaged.

use redb::ReadableTable;

use super::batch::Batch;
use super::event::EntryId;
use super::tables::{Tables, Writing};
use crate::error::Result;

const HIDDEN: u8 = 0;
const PINNED: u8 = 1;

/// The projections that hold the marks. They must open in every version, to be saved.
pub(super) const MARK_TABLES: [&str; 2] = ["hidden", "pinned"];

impl Tables<Writing<'_>> {
    pub(super) fn save_marks(&mut self) -> Result<()> {
        for (mark, marked) in [(HIDDEN, &self.hidden), (PINNED, &self.pinned)] {
            for row in marked.range(..)? {
                let id = row?.0.value();
                self.saved_marks.insert((mark, id), ())?;
            }
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// Logs anew each saved mark that the replay did not bring back. A sound log has none.
    pub(super) fn restore_marks(&mut self) -> Result<()> {
        while let Some((mark, id)) = self.take_saved_mark()? {
            let Some(entry) = self.entry(id)? else { continue };
            if mark == HIDDEN && !entry.hidden {
                self.hide(id, true)?;
            }
            if mark == PINNED && !entry.pinned {
                self.pin(id, true)?;
            }
        }
        Ok(())
    }

    fn take_saved_mark(&mut self) -> Result<Option<(u8, EntryId)>> {
        let row = self.reader.tables.saved_marks.pop_first()?;
        Ok(row.map(|(key, _)| key.value()))
    }
}
