//! Which entries have to go, and when the next one will.

use redb::ReadableTable;

use super::entry::{Entry, Position};
use super::event::EntryId;
use super::reader::Reader;
use super::tables::Mode;
use crate::clock::Micros;
use crate::error::Result;

/// A full history sheds this share of its limit at once, so that not every copy pays for an erasure.
const SLACK: u64 = 100;
const LONGEST_DELAY: Micros = 3_600_000_000;
const BATCH_LIMIT: usize = 50_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Retention {
    pub max_size: u64,
    pub max_entries: Option<u64>,
    pub max_age: Option<Micros>,
}

fn excess(used: u64, limit: u64) -> u64 {
    if used > limit { used - (limit - limit / SLACK) } else { 0 }
}

impl<M: Mode> Reader<'_, M> {
    /// The entries that the owner has not pinned, oldest first.
    fn oldest_unpinned(&self) -> Result<impl Iterator<Item = Result<Entry>>> {
        let unpinned = |position: Result<Position>| {
            let entry = self.entry(position?.id)?;
            Ok(entry.filter(|entry| !entry.is_pinned_by_owner()))
        };
        Ok(self.positions(Position::FIRST..=Position::LAST)?.map(unpinned).filter_map(Result::transpose))
    }

    /// When an entry next falls due by its age, which may be past.
    pub fn next_expiry(&self, policy: &Retention) -> Result<Option<Micros>> {
        let by_trigger = self.tables.expiring.first()?.map(|row| row.0.value().0);
        Ok(by_trigger.into_iter().chain(self.next_by_age(policy)?).min())
    }

    fn next_by_age(&self, policy: &Retention) -> Result<Option<Micros>> {
        let Some(age) = policy.max_age else { return Ok(None) };
        let delay = (age / SLACK as Micros).min(LONGEST_DELAY);
        let oldest = self.oldest_unpinned()?.next().transpose()?;
        Ok(oldest.map(|entry| entry.copied_at.saturating_add(age).saturating_add(delay)))
    }

    /// The next batch of entries to erase: the expired ones, or else those over the limits.
    pub fn overdue(&self, policy: &Retention, now: Micros) -> Result<Vec<EntryId>> {
        let expired = self.expired(now)?;
        if expired.is_empty() { self.over_the_limits(policy, now) } else { Ok(expired) }
    }

    /// The next batch of entries whose own time is up. Only the owner's pin spares one.
    pub fn expired(&self, now: Micros) -> Result<Vec<EntryId>> {
        let rows = self.tables.expiring.range(..=(now, EntryId::MAX))?;
        rows.take(BATCH_LIMIT).map(|row| Ok(row?.0.value().1)).collect()
    }

    /// The next batch of entries to evict. The owner's pins are spared. The limits on size and count
    /// also spare guests' pins and the newest entry.
    pub fn over_the_limits(&self, policy: &Retention, now: Micros) -> Result<Vec<EntryId>> {
        let mut weight = excess(self.tables.counters()?.weight, policy.max_size);
        let mut count = excess(self.entry_count()?, policy.max_entries.unwrap_or(u64::MAX));
        let is_due = self.next_by_age(policy)?.is_some_and(|due| due <= now);
        let cutoff = policy.max_age.filter(|_| is_due).map(|age| now.saturating_sub(age));
        let mut evicted = Vec::new();
        if weight == 0 && count == 0 && cutoff.is_none() {
            return Ok(evicted);
        }
        let newest = self.tables.recency.last()?.map(|row| row.0.value().1);
        for entry in self.oldest_unpinned()? {
            let entry = entry?;
            let is_too_much = (weight > 0 || count > 0) && Some(entry.id) != newest;
            let is_too_old = cutoff.is_some_and(|cutoff| entry.copied_at <= cutoff);
            if (!is_too_much && !is_too_old) || evicted.len() == BATCH_LIMIT {
                break;
            }
            if entry.pinned && !is_too_old {
                continue;
            }
            weight = weight.saturating_sub(entry.disk_weight());
            count = count.saturating_sub(1);
            evicted.push(entry.id);
        }
        Ok(evicted)
    }
}
