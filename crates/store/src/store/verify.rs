//! Checks every hash, and a replay of the log against the projections.

use std::collections::BTreeSet;

use redb::{ReadableTable, ReadableTableMetadata};

use super::{Snapshot, Store};
use crate::error::Result;
use crate::log::{BlobId, EVENT_HOLDER, EntryId};
use crate::sealing::{Role, Slot};

#[derive(Debug, Default, PartialEq)]
pub struct Report {
    pub entries: u64,
    pub events: u64,
    pub blobs: u64,
    /// Entries with a blob that cannot be read.
    pub damaged_entries: BTreeSet<EntryId>,
    /// Blobs of variables, rules and notes that cannot be read.
    pub damaged_others: u64,
    /// Places where a replay of the log and the projections disagree.
    pub mismatches: u64,
    /// Index files that do not open. They are made again by themselves.
    pub damaged_segments: u64,
}

impl Report {
    pub fn is_sound(&self) -> bool {
        self.damaged_entries.is_empty() && self.damaged_others == 0 && self.mismatches == 0
    }
}

impl Store {
    /// Recording goes on meanwhile.
    pub fn verify(&self) -> Result<Report> {
        let snapshot = self.snapshot()?;
        let mut report = Report {
            entries: snapshot.entry_count()?,
            events: snapshot.tables.events.len()?,
            blobs: snapshot.tables.blobs.len()?,
            mismatches: snapshot.replay_mismatches()?,
            damaged_segments: self.check_segments(&snapshot)?,
            ..Report::default()
        };
        let mut last = None;
        let mut blobs_in_use = 0;
        for row in snapshot.tables.holders.range(..)? {
            let (slot, _) = row?.0.value();
            if last.replace(slot) == Some(slot) {
                continue;
            }
            blobs_in_use += 1;
            if !self.is_intact(&snapshot, slot) {
                self.report_holders(slot, &mut report)?;
            }
        }
        report.mismatches += u64::from(blobs_in_use < report.blobs);
        Ok(report)
    }

    /// It looks again, since a blob that was forgotten meanwhile has lost its key, and that is no damage.
    fn report_holders(&self, slot: Slot, report: &mut Report) -> Result<()> {
        let _writer = self.writer.lock();
        let snapshot = self.snapshot()?;
        if self.is_intact(&snapshot, slot) {
            return Ok(());
        }
        for row in snapshot.tables.holders.range((slot, 0)..=(slot, u64::MAX))? {
            let (_, holder) = row?.0.value();
            if holder >= EVENT_HOLDER {
                report.damaged_others += 1;
            } else {
                report.damaged_entries.insert(holder);
            }
        }
        Ok(())
    }

    fn is_intact(&self, snapshot: &Snapshot, slot: Slot) -> bool {
        let Ok(bytes) = snapshot.blob(BlobId(slot)) else { return false };
        let Ok((address, _)) = self.vault.slots.read(slot) else { return false };
        [Role::Copied, Role::Label].into_iter().any(|role| self.vault.keys.address(role, &bytes) == address)
    }

    /// Reads every segment through, and returns how many are damaged.
    fn check_segments(&self, snapshot: &Snapshot) -> Result<u64> {
        let mut damaged = snapshot.segment_list()?;
        damaged.retain(|record| !self.index.is_intact(record));
        let current = self.snapshot()?.segment_list()?;
        damaged.retain(|record| current.iter().any(|current| current.name == record.name));
        for record in &damaged {
            self.index.report_damage(record);
        }
        Ok(damaged.len() as u64)
    }
}
