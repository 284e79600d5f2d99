//! Holding back eviction while an import, or a backlog from another device, comes in.

use std::time::Instant;

use cliplog_protocol::Result;
use cliplog_store::Retention;

use super::limits::{Import, LimitKind};
use super::state::History;

impl History {
    pub(super) fn begin_import_part(&self, is_last: bool) -> Result<()> {
        self.begin_part(is_last, false)
    }

    /// To the limits, a backlog between devices is an import.
    pub fn hold_limits_for_merge(&self) {
        if let Err(error) = self.begin_part(false, true) {
            tracing::debug!("the limits are not held back for a merge: {error}");
        }
    }

    pub fn release_limits_after_merge(&self) {
        let is_merging = self.limits.lock().import.as_ref().is_some_and(|import| import.is_merge);
        if is_merging && let Err(error) = self.finish_import() {
            tracing::warn!("old entries cannot be removed: {error}");
        }
    }

    fn begin_part(&self, is_last: bool, is_merge: bool) -> Result<()> {
        let mut limits = self.limits.lock();
        if let Some(import) = &mut limits.import {
            import.last_part_at = Instant::now();
            import.is_merge &= is_merge;
            return Ok(());
        }
        self.judge_settings(&mut limits)?;
        if !is_last {
            // Should the daemon end before the import does, its next start judges these limits anew.
            self.save_limits(LimitKind::Age.copy(limits.in_force(), Retention::UNLIMITED));
        }
        let snapshot = self.store.snapshot()?;
        limits.import = Some(Import {
            has_parts: !is_last,
            is_merge,
            entries_before: snapshot.entry_count()?,
            last_id_before: snapshot.last_id()?,
            last_part_at: Instant::now(),
        });
        Ok(())
    }

    /// Returns how many entries were evicted.
    pub(super) fn finish_import(&self) -> Result<usize> {
        let mut limits = self.limits.lock();
        self.judge_import(&mut limits)?;
        self.enforce(&mut limits)
    }
}
