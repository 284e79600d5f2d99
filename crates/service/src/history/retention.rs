//! Erasing what has expired or is over the limits, and holding back a limit that would erase much.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use cliplog_protocol::model::{Limit, Pruning};
use cliplog_protocol::time::{Micros, Span};
use cliplog_protocol::{Result, without_panic};
use cliplog_store::{Actor, Batch, Retention, is_much};

use super::erasing::Erasure;
use super::limits::{Import, Limits, Setting};
use super::state::History;
use crate::settings::Config;

/// A new age limit is judged by what it would have erased this much later, as a young history has no
/// old entries yet.
const LOOKAHEAD: Micros = 30 * 60_000_000;
const RECORDERS_TIMEOUT: Duration = Duration::from_millis(200);
const STATUS_TIMEOUT: Duration = Duration::from_secs(2);
/// An import that is silent for this long has been given up.
const IMPORT_TIMEOUT: Duration = Duration::from_secs(60);
/// A merge from another device does not say that it has ended, and its parts come quickly.
const MERGE_TIMEOUT: Duration = Duration::from_secs(5);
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
    fn enforce(&self, limits: &mut Limits) -> Result<usize> {
        let expired = |batch: &Batch, most| Ok(batch.expired(&self.store.moment(), most)?);
        if !self.store.snapshot()?.expired(&self.store.moment(), 1)?.is_empty() {
            self.erase(Actor::Owner, Erasure::Expire, expired)?;
        }
        if limits.import.as_ref().is_some_and(|import| import.last_part_at.elapsed() < timeout_of(import)) {
            return Ok(0);
        }
        self.judge_import(limits)?;
        self.judge_settings(limits)?;
        let evicted = self.evict(limits)?;
        self.store.save_clock()?;
        Ok(evicted)
    }

    fn evict(&self, limits: &mut Limits) -> Result<usize> {
        let in_force = limits.in_force();
        let snapshot = self.store.snapshot()?;
        let Some(&first) = snapshot.over_the_limits(&in_force, &self.store.moment(), 1)?.first() else {
            return Ok(0);
        };
        let oversized = snapshot.oversized(&in_force, first)?;
        drop(snapshot);
        let over = |batch: &Batch, most| Ok(batch.over_the_limits(&in_force, &self.store.moment(), most)?);
        let evicted = self.erase(Actor::Owner, Erasure::Evict, over)?;
        limits.evicted_oversized = oversized.map(|weight| (first, weight)).or(limits.evicted_oversized);
        Ok(evicted)
    }

    /// Puts each changed setting in force, unless it would erase much.
    fn judge_settings(&self, limits: &mut Limits) -> Result<()> {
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
        for setting in Setting::ALL {
            let is_in_doubt =
                matches!(setting, Setting::Age) && config.max_age.as_ref().is_some_and(Span::may_mean_months);
            if !setting.differs(wanted, in_force) || (is_in_doubt && !is_upgrade) {
                continue;
            }
            let erased_by = |source| {
                let alone = setting.copy(source, Retention::UNLIMITED);
                snapshot.over_the_limits(&alone, &moment, usize::MAX).map(|ids| ids.len())
            };
            let newly_erased = erased_by(wanted)?.saturating_sub(erased_by(in_force)?);
            if !is_much(newly_erased, snapshot.entry_count()?) {
                in_force = setting.copy(wanted, in_force);
            }
        }
        drop(snapshot);
        limits.judged = Some(config);
        if limits.in_force.replace(in_force) != Some(in_force) {
            self.save_limits(in_force);
        }
        Ok(())
    }

    /// Limits that were not saved are judged anew at the next start.
    fn save_limits(&self, in_force: Retention) {
        let save = |batch: &mut Batch| {
            batch.set_limits_in_force(in_force);
            cliplog_store::Result::Ok(())
        };
        if let Err(error) = self.store.write(save) {
            tracing::warn!("the limits in force cannot be noted: {error}");
        }
    }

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
            self.save_limits(Setting::Age.copy(limits.in_force(), Retention::UNLIMITED));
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

    /// Takes a limit out of force where an import would have it push out most of what was there.
    fn judge_import(&self, limits: &mut Limits) -> Result<()> {
        let Some(import) = limits.import.take() else { return Ok(()) };
        let allowed = EVICTED_BY_ANY_IMPORT.max(import.entries_before / 2);
        let snapshot = self.store.snapshot()?;
        let mut in_force = limits.in_force();
        for setting in [Setting::Size, Setting::Entries] {
            let alone = setting.copy(in_force, Retention::UNLIMITED);
            let over = snapshot.over_the_limits(&alone, &self.store.moment(), usize::MAX)?;
            let pushed_out = over.into_iter().filter(|&id| id <= import.last_id_before).count();
            if pushed_out as u64 > allowed {
                in_force = setting.copy(Retention::UNLIMITED, in_force);
            }
        }
        drop(snapshot);
        if limits.in_force.replace(in_force) != Some(in_force) || import.has_parts {
            self.save_limits(in_force);
        }
        Ok(())
    }

    /// What the settings would erase. With `erase` they all come in force, and it is erased.
    pub fn prune(&self, erase: bool) -> Result<Pruning> {
        let mut limits = self.limits.lock();
        self.judge_settings(&mut limits)?;
        let config = self.policy().config.clone();
        let wanted = config.retention();
        let snapshot = self.store.snapshot()?;
        let entries = snapshot.entry_count()?;
        let over_the_limits = snapshot.over_the_limits(&wanted, &self.store.moment(), usize::MAX)?.len();
        drop(snapshot);
        let mut erased = 0;
        if erase {
            limits.in_force = Some(wanted);
            erased = self.evict(&mut limits)?;
            // Only now is there room for this on a full disk.
            self.save_limits(wanted);
        }
        Ok(Pruning { limits: describe(&config, limits.in_force()), entries, over_the_limits, erased })
    }

    /// The limits that are set, and what the owner should know of them.
    pub fn limits_and_notes(&self) -> Result<(Vec<Limit>, Vec<String>)> {
        let config = self.policy().config.clone();
        // A status does not wait for a long eviction, during which the limits are in force.
        let Some(mut limits) = self.limits.try_lock_for(STATUS_TIMEOUT) else {
            return Ok((describe(&config, config.retention()), Vec::new()));
        };
        self.judge_settings(&mut limits)?;
        let in_force = limits.in_force();
        let described = describe(&config, in_force);
        let mut notes = Vec::from_iter(described.iter().filter(|limit| limit.waiting).map(waiting_note));
        let snapshot = self.store.snapshot()?;
        if let Some(id) = snapshot.newest()?
            && let Some(weight) = snapshot.oversized(&in_force, id)?
        {
            notes.push(format!(
                "Entry {id} is too large for max_size: with its index it takes {}. It goes first, at the next \
                 copy, unless you pin it.",
                ByteSize(weight)
            ));
        }
        if let Some((id, weight)) = limits.evicted_oversized {
            let size = ByteSize(weight);
            notes.push(format!(
                "Entry {id} was too large for max_size, at {size} with its index, and went first."
            ));
        }
        if in_force.max_entries.is_some_and(|most| snapshot.pinned_count().is_ok_and(|pins| pins >= most)) {
            notes.push("Pins fill max_entries, so only the newest copy is kept beside them.".into());
        }
        Ok((described, notes))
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
        let import_timeout = limits.import.as_ref().map(timeout_of);
        let max_age = limits.in_force().max_age.filter(|_| import_timeout.is_none());
        drop(limits);
        let moment = self.store.moment();
        let due = self.store.snapshot()?.next_due(max_age, &moment)?;
        let until_due = due.map(|at| Duration::from_micros(at.saturating_sub(moment.now).max(0) as u64));
        Ok(until_due.into_iter().chain(import_timeout).min())
    }
}

fn timeout_of(import: &Import) -> Duration {
    if import.is_merge { MERGE_TIMEOUT } else { IMPORT_TIMEOUT }
}

fn describe(config: &Config, in_force: Retention) -> Vec<Limit> {
    let limit = |setting: Setting| {
        let (name, read_as) = match setting {
            Setting::Size => ("max_size", config.max_size.to_string()),
            Setting::Entries => ("max_entries", format!("{} entries", config.max_entries?)),
            Setting::Age => ("max_age", config.max_age.as_ref()?.in_words()),
        };
        Some(Limit { name: name.into(), read_as, waiting: setting.differs(config.retention(), in_force) })
    };
    Setting::ALL.into_iter().filter_map(limit).collect()
}

fn waiting_note(Limit { name, read_as, .. }: &Limit) -> String {
    let means_minutes = read_as.ends_with("minute") || read_as.ends_with("minutes");
    let hint = if means_minutes { " Write \"mo\" for months, or \"min\" for minutes." } else { "" };
    format!(
        "{name} is read as {read_as}, which would erase much of the history, so it erases nothing until \
         `cliplog prune --yes`.{hint}"
    )
}
