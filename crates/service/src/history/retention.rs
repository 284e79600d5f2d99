//! Erasing what has expired or is over the limits, and holding back a limit that would erase much.

use std::sync::Arc;
use std::time::Duration;

use cliplog_protocol::time::{Micros, Span};
use cliplog_protocol::{Result, without_panic};
use cliplog_store::{Actor, Batch, Retention, is_large_share};

use super::erasing::Erasure;
use super::limits::{Import, LimitKind, Limits};
use super::state::History;
use crate::timing::{duration_between, earliest};

/// A new age limit is judged by what it would have erased this much later, as a young history has no
/// old entries yet.
const LOOKAHEAD: Micros = 30 * 60_000_000;
const RECORDERS_TIMEOUT: Duration = Duration::from_millis(200);

/// An import may push out half of the entries that were there, or this many.
const EVICTED_BY_ANY_IMPORT: u64 = 100;

impl History {
    /// Erases what has expired, and what is over the limits in force.
    pub fn enforce_retention(&self) {
        self.enforce_or_warn(&mut self.limits.lock());
    }

    /// Recording must not wait for a long eviction. The expiry worker looks again after every change.
    pub(super) fn enforce_retention_unless_busy(&self) {
        if let Some(mut limits) = self.limits.try_lock_for(RECORDERS_TIMEOUT) {
            self.enforce_or_warn(&mut limits);
        }
    }

    fn enforce_or_warn(&self, limits: &mut Limits) {
        if let Err(error) = without_panic(|| self.enforce(limits)) {
            tracing::warn!("old entries cannot be removed: {error}");
        }
    }

    /// Returns how many entries were evicted.
    pub(super) fn enforce(&self, limits: &mut Limits) -> Result<usize> {
        let expired = |batch: &Batch, most| Ok(batch.expired(&self.store.moment(), most)?);
        if !self.store.snapshot()?.expired(&self.store.moment(), 1)?.is_empty() {
            self.erase(Actor::Owner, Erasure::Expire, expired)?;
        }
        if limits.import.as_ref().is_some_and(Import::is_under_way) {
            return Ok(0);
        }
        self.judge_import(limits)?;
        self.judge_settings(limits)?;
        let evicted = self.evict(limits)?;
        self.store.save_clock()?;
        Ok(evicted)
    }

    pub(super) fn evict(&self, limits: &mut Limits) -> Result<usize> {
        let in_force = limits.in_force();
        let snapshot = self.store.snapshot()?;
        let Some(&first) = snapshot.over_the_limits(&in_force, &self.store.moment(), 1)?.first() else {
            return Ok(0);
        };
        let oversized = snapshot.oversized(&in_force, first)?;
        drop(snapshot);
        let over = |batch: &Batch, most| Ok(batch.over_the_limits(&in_force, &self.store.moment(), most)?);
        let evicted = self.erase(Actor::Owner, Erasure::Evict, over)?;
        if let Some(weight) = oversized {
            limits.evicted_oversized = Some((first, weight));
        }
        Ok(evicted)
    }

    /// Puts each changed setting in force, unless it would erase much.
    pub(super) fn judge_settings(&self, limits: &mut Limits) -> Result<()> {
        let config = self.policy().config.clone();
        let wanted = config.retention();
        if limits.judged.as_ref().is_some_and(|judged| Arc::ptr_eq(judged, &config)) {
            return Ok(());
        }
        let snapshot = self.store.snapshot()?;
        let mut moment = self.store.moment();
        // The first release noted no limits, and has been keeping to these.
        let is_upgrade = limits.in_force.is_none() && snapshot.entry_count()? > 0;
        if !is_upgrade {
            moment.now = moment.now.saturating_add(LOOKAHEAD);
        }
        let mut in_force = limits.in_force();
        for kind in LimitKind::ALL {
            // "6m" is read as minutes, and its writer may have meant months.
            let is_in_doubt =
                matches!(kind, LimitKind::Age) && config.max_age.as_ref().is_some_and(Span::may_mean_months);
            if !kind.differs(wanted, in_force) || (is_in_doubt && !is_upgrade) {
                continue;
            }
            let erased_by = |source| {
                let alone = kind.copy(source, Retention::UNLIMITED);
                snapshot.over_the_limits(&alone, &moment, usize::MAX).map(|ids| ids.len())
            };
            let newly_erased = erased_by(wanted)?.saturating_sub(erased_by(in_force)?);
            if !is_large_share(newly_erased, snapshot.entry_count()?) {
                in_force = kind.copy(wanted, in_force);
            }
        }
        drop(snapshot);
        limits.judged = Some(config);
        let has_changed = limits.put_in_force(in_force);
        if has_changed {
            self.save_limits(in_force);
        }
        Ok(())
    }

    /// Limits that were not saved are judged anew at the next start.
    pub(super) fn save_limits(&self, in_force: Retention) {
        let save = |batch: &mut Batch| {
            batch.set_limits_in_force(in_force);
            cliplog_store::Result::Ok(())
        };
        if let Err(error) = self.store.write(save) {
            tracing::warn!("the limits in force cannot be noted: {error}");
        }
    }

    /// Takes a limit out of force where an import would have it push out most of what was there.
    pub(super) fn judge_import(&self, limits: &mut Limits) -> Result<()> {
        let Some(import) = limits.import.take() else { return Ok(()) };
        let allowed = EVICTED_BY_ANY_IMPORT.max(import.entries_before / 2);
        let snapshot = self.store.snapshot()?;
        let mut in_force = limits.in_force();
        for kind in [LimitKind::Size, LimitKind::Entries] {
            let alone = kind.copy(in_force, Retention::UNLIMITED);
            let over = snapshot.over_the_limits(&alone, &self.store.moment(), usize::MAX)?;
            let pushed_out = over.into_iter().filter(|&id| id <= import.last_id_before).count();
            if pushed_out as u64 > allowed {
                in_force = kind.copy(Retention::UNLIMITED, in_force);
            }
        }
        drop(snapshot);
        let has_changed = limits.put_in_force(in_force);
        if has_changed || import.has_parts {
            self.save_limits(in_force);
        }
        Ok(())
    }

    /// For a stop, so that the next start does not take an idle week for a jump of the clock.
    pub fn save_clock(&self) {
        if let Err(error) = self.store.save_clock() {
            tracing::debug!("the time is not noted: {error}");
        }
    }

    /// How long it is until there is something to enforce, where there will be.
    pub fn next_expiry(&self) -> Result<Option<Duration>> {
        let limits = self.limits.lock();
        let import_timeout = limits.import.as_ref().map(Import::timeout);
        let max_age = limits.in_force().max_age.filter(|_| import_timeout.is_none());
        drop(limits);
        let moment = self.store.moment();
        let due = self.store.snapshot()?.next_due(max_age, &moment)?;
        let until_due = due.map(|at| duration_between(moment.now, at));
        Ok(earliest(until_due, import_timeout))
    }
}
