//! Keeps what is hidden or pinned so through a replay, even where the event that said so is damaged.

use redb::{ReadableTable, TableDefinition, WriteTransaction};

use super::batch::Batch;
use super::event::EntryId;
use super::tables::{Tables, Writing};
use crate::error::Result;

const HIDDEN: u8 = 0;
const PINNED: u8 = 1;

/// For a store whose other projections are of another version, and so do not open.
pub(super) fn save_marks(transaction: &WriteTransaction) -> Result<()> {
    let open = |name| transaction.open_table(TableDefinition::<EntryId, ()>::new(name));
    let mut saved = transaction.open_table(TableDefinition::new("saved_marks"))?;
    save(&open("hidden")?, HIDDEN, &mut saved)?;
    save(&open("pinned")?, PINNED, &mut saved)
}

impl Tables<Writing<'_>> {
    pub(super) fn save_marks(&mut self) -> Result<()> {
        save(&self.hidden, HIDDEN, &mut self.saved_marks)?;
        save(&self.pinned, PINNED, &mut self.saved_marks)
    }
}

fn save(
    marked: &impl ReadableTable<EntryId, ()>,
    mark: u8,
    saved: &mut redb::Table<(u8, EntryId), ()>,
) -> Result<()> {
    for row in marked.range(..)? {
        let id = row?.0.value();
        saved.insert((mark, id), ())?;
    }
    Ok(())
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
