//! Which entries have to go, and when the next one will.

use redb::ReadableTable;

use crate::{Entry, EntryId, Micros, Mode, Position, Reader, Result};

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

impl<M: Mode> Reader<'_, M> {
    fn oldest_unpinned(&self) -> Result<impl Iterator<Item = Result<Entry>>> {
        let entries =
            self.positions(Position::FIRST..=Position::LAST)?.map(|position| self.entry(position?.id));
        Ok(entries.filter_map(|entry| entry.map(|entry| entry.filter(|entry| !entry.pinned)).transpose()))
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

    /// The next batch of entries to forget. Pinned entries are spared, and so is the newest
    /// entry by the limits on size and count.
    pub fn overdue(&self, policy: &Retention, now: Micros) -> Result<Vec<EntryId>> {
        let expired = self.tables.expiring.range(..=(now, EntryId::MAX))?.take(BATCH_LIMIT);
        let mut overdue = expired.map(|row| Ok(row?.0.value().1)).collect::<Result<Vec<_>>>()?;
        if !overdue.is_empty() {
            return Ok(overdue);
        }
        let excess = |used: u64, limit: u64| if used > limit { used - (limit - limit / SLACK) } else { 0 };
        let mut weight = excess(self.tables.counters()?.weight, policy.max_size);
        let mut count = excess(self.entry_count()?, policy.max_entries.unwrap_or(u64::MAX));
        let is_due = self.next_by_age(policy)?.is_some_and(|due| due <= now);
        let cutoff = policy.max_age.filter(|_| is_due).map(|age| now.saturating_sub(age));
        if weight == 0 && count == 0 && cutoff.is_none() {
            return Ok(overdue);
        }
        let newest = self.tables.recency.last()?.map(|row| row.0.value().1);
        for entry in self.oldest_unpinned()?.take(BATCH_LIMIT) {
            let entry = entry?;
            let is_too_much = (weight > 0 || count > 0) && Some(entry.id) != newest;
            if !is_too_much && cutoff.is_none_or(|cutoff| entry.copied_at > cutoff) {
                break;
            }
            (weight, count) = (weight.saturating_sub(entry.disk_weight()), count.saturating_sub(1));
            overdue.push(entry.id);
        }
        Ok(overdue)
    }
}
