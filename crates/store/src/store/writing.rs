//! Making changes durable, and overwriting the keys of what they removed.

use std::collections::HashSet;
use std::mem;
use std::result::Result as StdResult;

use redb::{ReadableTable, ReadableTableMetadata};

use super::{Store, Writer};
use crate::error::{Error, Result, without_panic};
use crate::log::{Batch, Reader, Tables};
use crate::sealing::Slot;

impl Store {
    /// Runs `work` in one transaction. On return it is durable, and what it removed is erased.
    pub fn write<T, E: From<Error>>(
        &self,
        work: impl FnOnce(&mut Batch) -> StdResult<T, E>,
    ) -> StdResult<T, E> {
        self.write_locked(&mut self.writer.lock(), work)
    }

    pub(super) fn write_locked<T, E: From<Error>>(
        &self,
        writer: &mut Writer,
        work: impl FnOnce(&mut Batch) -> StdResult<T, E>,
    ) -> StdResult<T, E> {
        // No slot may be reused while an older list could still erase it.
        self.erase_doomed(writer)?;
        let mut filled = Vec::new();
        self.clock.freeze_mark();
        let suspension = self.shared.suspend();
        let outcome = without_panic(|| self.commit(writer, &mut filled, work));
        self.clock.release_mark();
        if !matches!(outcome, Ok(Ok(_))) {
            self.recover(outcome.as_ref().err(), filled);
        }
        drop(suspension);
        let value = outcome??;
        self.erase_doomed(writer)?;
        Ok(value)
    }

    /// The outer error is the store's own, and the inner one that of `work`.
    fn commit<T, E>(
        &self,
        writer: &mut Writer,
        filled: &mut Vec<Slot>,
        work: impl FnOnce(&mut Batch) -> StdResult<T, E>,
    ) -> Result<StdResult<T, E>> {
        let mut transaction = self.with_database(|database| Ok(database.begin_write()?))?;
        transaction.set_quick_repair(true);
        let mut tables = Tables::write(&transaction)?;
        if !tables.doomed.is_empty()? {
            tables.doomed.retain(|_, _| false)?;
        }
        let mut batch = Batch::new(Reader::new(self.vault.clone(), tables), &self.clock)?;
        let value = work(&mut batch);
        *filled = mem::take(&mut batch.blobs.filled);
        if value.is_err() {
            return Ok(value);
        }
        batch.finish()?;
        writer.builds.note_changes(&batch.changed_positions);
        drop(batch);
        if !filled.is_empty() {
            self.vault.slots.sync()?;
        }
        writer.has_erased_doomed = false;
        transaction.commit()?;
        Ok(value)
    }

    /// Tidies after a write that failed.
    fn recover(&self, error: Option<&Error>, filled: Vec<Slot>) {
        // The caller's error type hides whether the disk failed, so redb is asked.
        let is_broken = || self.with_database(|database| Ok(database.begin_write()?.abort()?)).is_err();
        if error.is_some_and(Error::needs_reopening) || is_broken() {
            *self.database.write() = None;
        }
        if let Err(error) = without_panic(|| self.erase_unused(filled)) {
            tracing::debug!("the keys of a failed write are left for `verify` to erase: {error}");
        }
    }

    pub(super) fn erase_doomed(&self, writer: &mut Writer) -> Result<()> {
        if writer.has_erased_doomed {
            return Ok(());
        }
        let snapshot = self.snapshot()?;
        let rows = snapshot.tables.doomed.range(..)?;
        let doomed = rows.map(|row| Ok(row?.0.value())).collect::<Result<Vec<_>>>()?;
        if !doomed.is_empty() {
            self.vault.slots.erase(&doomed)?;
            self.remove_unlisted_files(writer)?;
        }
        writer.has_erased_doomed = true;
        Ok(())
    }

    pub(super) fn remove_unlisted_files(&self, writer: &Writer) -> Result<()> {
        let listed = self.snapshot()?.segment_list()?;
        let mut kept = HashSet::from_iter(listed.iter().map(|record| record.name));
        kept.extend(writer.builds.names());
        self.index.remove_all_but(&kept)
    }

    /// Erases those of `slots` that nothing refers to. The caller has the writer locked.
    fn erase_unused(&self, slots: Vec<Slot>) -> Result<()> {
        let snapshot = self.snapshot()?;
        let indexed = Vec::from_iter(snapshot.segment_list()?.iter().map(|record| record.slot));
        let mut unused = Vec::new();
        for slot in slots {
            if !indexed.contains(&slot) && snapshot.tables.blobs.get(slot)?.is_none() {
                unused.push(slot);
            }
        }
        if unused.is_empty() { Ok(()) } else { self.vault.slots.erase(&unused) }
    }

    /// Erases the keys that writes cut short by a crash have left behind.
    pub fn sweep(&self) -> Result<()> {
        let _writer = self.writer.lock();
        let mut slots = self.vault.slots.used()?;
        slots.sort_unstable();
        self.erase_unused(slots)
    }
}
