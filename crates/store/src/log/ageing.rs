//! When entries fall due: by a time of their own, or by the limit on age. A jump of the clock does not count.

use redb::ReadableTable;

use super::entry::Entry;
use super::event::EntryId;
use super::position::Position;
use super::reader::Reader;
use super::tables::Mode;
use crate::clock::{Micros, Moment, SECOND};
use crate::error::Result;

/// Old entries go in batches, each at most this share of the age limit late, or this long.
const LATENESS_SHARE: Micros = 100;
const LONGEST_LATENESS: Micros = 3600 * SECOND;

/// A jump back may have been undone unseen, so it only counts while the entry's date is in the future.
fn effective_jump(jumped: Micros, entry: &Entry, moment: &Moment) -> Micros {
    if entry.copied_at <= moment.now { jumped.max(0) } else { jumped }
}

impl Entry {
    /// The time on today's wall clock at which it is `age` old.
    pub fn time_of_age(&self, age: Micros, moment: &Moment) -> Micros {
        let jumped = effective_jump(moment.jumped_since(self.position().at), self, moment);
        self.copied_at.saturating_add(age).saturating_add(jumped)
    }
}

impl<M: Mode> Reader<'_, M> {
    /// The entries that the owner has not pinned, oldest first.
    pub(super) fn oldest_unpinned(&self) -> Result<impl Iterator<Item = Result<Entry>>> {
        let unpinned = |position: Result<Position>| {
            let entry = self.entry(position?.id)?;
            Ok(entry.filter(|entry| !entry.is_pinned_by_owner()))
        };
        Ok(self.positions(Position::FIRST..=Position::LAST)?.map(unpinned).filter_map(Result::transpose))
    }

    /// When an entry next falls due, which may be past.
    pub fn next_due(&self, max_age: Option<Micros>, moment: &Moment) -> Result<Option<Micros>> {
        let mut next = self.next_by_age(max_age, moment)?;
        let furthest_back = moment.furthest_back();
        for row in self.tables.expiring.range(..)? {
            let (at, id) = row?.0.value();
            if next.is_some_and(|next| next <= at.saturating_add(furthest_back)) {
                break;
            }
            let due = self.time_of_expiry(at, id, moment)?;
            next = Some(next.map_or(due, |next| next.min(due)));
        }
        Ok(next)
    }

    pub(super) fn next_by_age(&self, max_age: Option<Micros>, moment: &Moment) -> Result<Option<Micros>> {
        let Some(age) = max_age else { return Ok(None) };
        let lateness = (age / LATENESS_SHARE).min(LONGEST_LATENESS);
        let oldest = self.oldest_unpinned()?.next().transpose()?;
        Ok(oldest.map(|entry| entry.time_of_age(age, moment).saturating_add(lateness)))
    }

    /// At most `max_count` of the entries whose own time is up. Only the owner's pin spares one.
    pub fn expired(&self, moment: &Moment, max_count: usize) -> Result<Vec<EntryId>> {
        let latest = moment.now.saturating_sub(moment.furthest_back());
        let mut expired = Vec::new();
        for row in self.tables.expiring.range(..=(latest, EntryId::MAX))? {
            if expired.len() == max_count {
                break;
            }
            let (at, id) = row?.0.value();
            if self.time_of_expiry(at, id, moment)? <= moment.now {
                expired.push(id);
            }
        }
        Ok(expired)
    }

    fn time_of_expiry(&self, at: Micros, id: EntryId, moment: &Moment) -> Result<Micros> {
        let jumped =
            |entry: Entry| effective_jump(moment.surely_jumped_since(entry.expiry_set_at), &entry, moment);
        Ok(at.saturating_add(self.entry(id)?.map_or(0, jumped)))
    }
}
