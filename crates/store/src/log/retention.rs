//! Which entries go to keep the history within its limits, so that no single copy or guest empties it.

use std::collections::HashSet;

use redb::{ReadableTable, ReadableTableMetadata};

use super::entry::Entry;
use super::event::EntryId;
use super::limits::Retention;
use super::reader::Reader;
use super::tables::Mode;
use crate::clock::{Micros, Moment};
use crate::error::Result;

/// A full history sheds a hundredth of its limit at once, so that not every copy pays for an erasure.
const SLACK_DIVISOR: u64 = 100;
/// Guests' entries may take a tenth of the limits, and one entry of that size may be oversized.
const SHARE_DIVISOR: u64 = 10;
/// An entry stands out once it weighs this many times the average.
const OUTLIER_FACTOR: u64 = 10;
/// So few entries are never a large part, however small the history is.
const A_FEW: u64 = 5;
const BATCH_LIMIT: usize = 50_000;

/// Whether `count` entries are a large part of a history of `total`.
pub fn is_large_share(count: usize, total: u64) -> bool {
    count as u64 > A_FEW.max(total / SHARE_DIVISOR)
}

/// What the limits measure, whether it is used or allowed.
#[derive(Clone, Copy)]
struct Amount {
    entries: u64,
    weight: u64,
}

impl Amount {
    fn exceeds(self, limit: Self) -> bool {
        self.entries > limit.entries || self.weight > limit.weight
    }

    fn share(self) -> Self {
        Self { entries: self.entries / SHARE_DIVISOR, weight: self.weight / SHARE_DIVISOR }
    }

    /// What to come down to: a little under each limit that is passed.
    fn goal_under(self, limit: Self) -> Self {
        let goal = |used, limit| if used > limit { limit - limit / SLACK_DIVISOR } else { limit };
        Self { entries: goal(self.entries, limit.entries), weight: goal(self.weight, limit.weight) }
    }

    fn subtract(&mut self, entry: &Entry) {
        self.entries = self.entries.saturating_sub(1);
        self.weight = self.weight.saturating_sub(entry.disk_weight());
    }
}

/// The entries chosen so far, and what would be left without them.
struct Eviction<'r, 's, M: Mode> {
    log: &'r Reader<'s, M>,
    limit: Amount,
    max_count: usize,
    /// The newest copy. Only its age can take it.
    newest: Option<Entry>,
    average_weight: u64,
    chosen: Vec<EntryId>,
    chosen_ids: HashSet<EntryId>,
    used: Amount,
    used_by_guests: Amount,
}

impl<M: Mode> Reader<'_, M> {
    /// When an entry next falls due by its age, on a clock that has never jumped.
    pub fn next_expiry(&self, policy: &Retention) -> Result<Option<Micros>> {
        self.next_due(policy.max_age, &Moment::default())
    }

    /// The next batch to erase, on such a clock: the expired entries, or else those over the limits.
    pub fn overdue(&self, policy: &Retention, now: Micros) -> Result<Vec<EntryId>> {
        let moment = Moment::at(now);
        let expired = self.expired(&moment, BATCH_LIMIT)?;
        if expired.is_empty() { self.over_the_limits(policy, &moment, BATCH_LIMIT) } else { Ok(expired) }
    }

    /// At most `max_count` of the entries to evict. The owner's pins are never among them.
    pub fn over_the_limits(
        &self,
        policy: &Retention,
        moment: &Moment,
        max_count: usize,
    ) -> Result<Vec<EntryId>> {
        let mut eviction = Eviction::new(self, policy, max_count)?;
        eviction.take_aged(policy.max_age, moment)?;
        eviction.take_oversized()?;
        eviction.take_guests()?;
        eviction.take_oldest()?;
        Ok(eviction.chosen)
    }

    /// The entry's weight, where it is so large that it goes before any other.
    pub fn oversized(&self, policy: &Retention, id: EntryId) -> Result<Option<u64>> {
        let eviction = Eviction::new(self, policy, 0)?;
        let is_over = eviction.used.weight > policy.max_size;
        let weight =
            self.entry(id)?.filter(|entry| !entry.is_pinned_by_owner()).map(|entry| entry.disk_weight());
        Ok(weight.filter(|&weight| is_over && eviction.is_oversized(weight)))
    }

    /// The limits that were last put in force, which a changed setting is held against.
    pub fn limits_in_force(&self) -> Result<Option<Retention>> {
        Ok(self.tables.counters()?.limits)
    }
}

impl<'r, 's, M: Mode> Eviction<'r, 's, M> {
    fn new(log: &'r Reader<'s, M>, policy: &Retention, max_count: usize) -> Result<Self> {
        let counters = log.tables.counters()?;
        let used = Amount { entries: log.entry_count()?, weight: counters.weight };
        Ok(Self {
            log,
            limit: Amount { entries: policy.max_entries.unwrap_or(u64::MAX), weight: policy.max_size },
            max_count,
            newest: log.newest()?.map(|id| log.entry(id)).transpose()?.flatten(),
            average_weight: used.weight / used.entries.max(1),
            chosen: Vec::new(),
            chosen_ids: HashSet::new(),
            used,
            used_by_guests: Amount { entries: log.tables.guests.len()?, weight: counters.guest_weight },
        })
    }

    fn is_full(&self) -> bool {
        self.chosen.len() >= self.max_count
    }

    fn is_spared(&self, entry: &Entry) -> bool {
        entry.is_pinned_by_owner() || self.newest.as_ref().is_some_and(|newest| newest.id == entry.id)
    }

    fn take(&mut self, entry: &Entry) {
        if self.is_full() || !self.chosen_ids.insert(entry.id) {
            return;
        }
        self.chosen.push(entry.id);
        self.used.subtract(entry);
        if entry.belongs_to_guests {
            self.used_by_guests.subtract(entry);
        }
    }

    fn take_aged(&mut self, max_age: Option<Micros>, moment: &Moment) -> Result<()> {
        let is_due = self.log.next_by_age(max_age, moment)?.is_some_and(|due| due <= moment.now);
        let Some(age) = max_age.filter(|_| is_due) else { return Ok(()) };
        for entry in self.log.oldest_unpinned()? {
            let entry = entry?;
            if self.is_full() || entry.time_of_age(age, moment) > moment.now {
                break;
            }
            self.take(&entry);
        }
        Ok(())
    }

    fn is_oversized(&self, weight: u64) -> bool {
        let stands_out = weight > self.average_weight.saturating_mul(OUTLIER_FACTOR);
        weight > self.limit.weight / 2 || (stands_out && weight > self.limit.weight / SHARE_DIVISOR)
    }

    /// Oldest first, less those that are chosen.
    fn heavier_than(&self, weight: u64) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for row in self.log.tables.heavy.range((weight, EntryId::MAX)..)? {
            entries.extend(self.log.entry(row?.0.value().1)?);
        }
        entries.retain(|entry| !self.chosen_ids.contains(&entry.id));
        entries.sort_by_key(Entry::position);
        Ok(entries)
    }

    /// An oversized entry goes before any other. While it cannot go, no other goes in its place.
    fn take_oversized(&mut self) -> Result<()> {
        if self.used.weight <= self.limit.weight {
            return Ok(());
        }
        let mut oversized = self.heavier_than(self.limit.weight / SHARE_DIVISOR)?;
        oversized.retain(|entry| self.is_oversized(entry.disk_weight()));
        let (spared, mut oversized): (Vec<_>, Vec<_>) =
            oversized.into_iter().partition(|entry| self.is_spared(entry));
        for entry in spared {
            self.used.weight = self.used.weight.saturating_sub(entry.disk_weight());
        }
        // Those that take over half of the limit go first.
        oversized.sort_by_key(|entry| entry.disk_weight() <= self.limit.weight / 2);
        self.take_until_it_fits(&oversized);
        Ok(())
    }

    fn take_until_it_fits(&mut self, entries: &[Entry]) {
        for entry in entries {
            if self.used.weight > self.limit.weight && !self.is_spared(entry) {
                self.take(entry);
            }
        }
    }

    /// Guests' entries keep to their share, and make room before any of the owner's do.
    fn take_guests(&mut self) -> Result<()> {
        let goal = self.used.goal_under(self.limit);
        let goal_for_guests = self.used_by_guests.goal_under(self.limit.share());
        let log = self.log;
        for takes_pins in [false, true] {
            for row in log.tables.guests.range(..)? {
                let is_over_share = self.used_by_guests.exceeds(goal_for_guests);
                let needs_room = is_over_share || (self.used.exceeds(goal) && !takes_pins);
                if !needs_room || self.is_full() {
                    break;
                }
                let Some(entry) = log.entry(row?.0.value().1)? else { continue };
                if entry.pinned == takes_pins && !self.is_spared(&entry) {
                    self.take(&entry);
                }
            }
        }
        Ok(())
    }

    /// Where the room for a few large entries would cost many small ones, the large ones go instead.
    fn take_oldest(&mut self) -> Result<()> {
        let mut oldest = self.oldest_to_fit()?;
        if self.used.weight > self.limit.weight && is_large_share(oldest.len(), self.used.entries) {
            let outliers = self.heavier_than(self.average_weight.saturating_mul(OUTLIER_FACTOR))?;
            self.take_until_it_fits(&outliers);
            oldest = self.oldest_to_fit()?;
        }
        self.chosen.extend(oldest);
        self.chosen.truncate(self.max_count);
        Ok(())
    }

    fn oldest_to_fit(&self) -> Result<Vec<EntryId>> {
        let mut oldest = Vec::new();
        if !self.used.exceeds(self.limit) {
            return Ok(oldest);
        }
        // A guest gets no slack at the owner's cost.
        let is_for_guest = self.newest.as_ref().is_some_and(|newest| newest.belongs_to_guests);
        let goal = if is_for_guest { self.limit } else { self.used.goal_under(self.limit) };
        let mut left = self.used;
        let mut room_for_guests_pins = self.limit.share();
        for entry in self.log.oldest_unpinned()? {
            let has_enough =
                oldest.len() >= self.max_count && is_large_share(oldest.len(), self.used.entries);
            if !left.exceeds(goal) || has_enough {
                break;
            }
            let entry = entry?;
            if self.is_spared(&entry) || self.chosen_ids.contains(&entry.id) {
                continue;
            }
            let pin = Amount { entries: 1, weight: entry.disk_weight() };
            if entry.pinned && !pin.exceeds(room_for_guests_pins) {
                room_for_guests_pins.subtract(&entry);
                continue;
            }
            left.subtract(&entry);
            oldest.push(entry.id);
        }
        Ok(oldest)
    }
}
