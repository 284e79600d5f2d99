//! Merging what another device has given.

use std::collections::BTreeSet;

use cliplog_protocol::Result;
use cliplog_protocol::time::Micros;

use super::history::{Key, Reach, Target};
use super::noticing::Context;
use super::record::{Body, Payload, Record};
use super::state::{Cause, ItemId, Marks, Versions, Writer};
use super::tables::{Share, Tables, cause_of, key_of, shared_variables};
use super::updating::update_of;

/// The payload's times must be by this device's clock. Taking one twice changes nothing.
pub fn take(target: &mut dyn Target, payload: Payload, from: Writer, context: Context) -> Result<()> {
    Tables::change(target, |tables| {
        tables.notice_changes(context, usize::MAX)?;
        let mut merge = Merge { tables, from, context };
        merge.take_tombstones(payload.tombstones, Some(from))?;
        payload.records.into_iter().try_for_each(|record| merge.take_record(record))
    })
}

struct Merge<'m, 't> {
    tables: &'m mut Tables<'t>,
    from: Writer,
    context: Context,
}

impl Merge<'_, '_> {
    fn take_tombstones(&mut self, tombstones: Vec<(ItemId, Cause)>, from: Option<Writer>) -> Result<()> {
        let mut to_erase = Vec::new();
        for (id, cause) in tombstones {
            let is_news = self.tables.add_tombstone(id, cause, from)?;
            if !is_news {
                continue;
            }
            let Some(key) = key_of(self.tables.target, id)? else { continue };
            let Some(mut share) = self.tables.share(key)? else { continue };
            self.tables.add_tombstones_for(&share, cause)?;
            if cause == Cause::Withdrawn && share.is_home {
                share.is_withdrawn = true;
                self.tables.save(key, &share)?;
                continue;
            }
            self.tables.remove(key, &share)?;
            let is_spared = match cause {
                Cause::Expired => share.seen.is_pinned_by_owner,
                Cause::Deleted => share.seen.is_pinned_by_owner || share.seen.is_hidden,
                Cause::Withdrawn | Cause::Forgotten => false,
            };
            if is_spared {
                // It goes on under a new id.
                self.tables.notice(key, self.context)?;
            } else {
                to_erase.push(key);
            }
        }
        if to_erase.is_empty() {
            return Ok(());
        }
        self.tables.target.erase(&to_erase)?;
        self.accept_pruned_variables()
    }

    /// Each device takes an erased entry out of its variables. That must not win over a later change.
    fn accept_pruned_variables(&mut self) -> Result<()> {
        for key in shared_variables(self.tables.target)? {
            let Some(before) = self.tables.share(key)? else { continue };
            let facts = self.tables.target.facts(key)?;
            if facts == Some(before.seen) {
                continue;
            }
            self.tables.retract(&before);
            let Some(seen) = facts else {
                self.tables.remove_locally(key, before)?;
                continue;
            };
            let mut share = Share { seen, ..before.clone() };
            share.state.versions.value.advance(Micros::MIN, self.context.writer);
            self.tables.publish(key, &before, &mut share, None)?;
        }
        Ok(())
    }

    fn take_record(&mut self, record: Record) -> Result<()> {
        let ids = &record.state.marks.ids;
        let mut cause = None;
        for &id in ids {
            cause = cause.max(cause_of(self.tables.target, id)?);
        }
        if let Some(cause) = cause {
            return self.take_tombstones(ids.iter().map(|&id| (id, cause)).collect(), None);
        }
        let mut shares = self.shares_of(ids)?;
        let is_held = |(key, _): &(Key, Share)| !key.is_absent();
        let is_new_here = !ids.is_empty() && !shares.iter().any(is_held);
        if is_new_here && let Some(body) = &record.body {
            shares.extend(self.twin_of(body)?);
        }
        shares.sort_by_key(|known| (!is_held(known), !known.1.is_home));
        let mut others = shares.into_iter().peekable();
        match others.next_if(is_held) {
            Some((key, share)) => self.merge_into(key, share, others.collect(), record),
            None => self.add(others.collect(), record),
        }
    }

    fn shares_of(&mut self, ids: &BTreeSet<ItemId>) -> Result<Vec<(Key, Share)>> {
        let mut shares: Vec<(Key, Share)> = Vec::new();
        for &id in ids {
            let Some(key) = key_of(self.tables.target, id)? else { continue };
            let is_gone = !key.is_absent() && !self.tables.target.holds(key)?;
            if is_gone {
                // It was evicted while sync was off.
                self.tables.notice(key, self.context)?;
            }
            let key = if is_gone { key_of(self.tables.target, id)? } else { Some(key) };
            if let Some(key) = key.filter(|key| shares.iter().all(|(known, _)| known != key)) {
                shares.extend(self.tables.share(key)?.map(|share| (key, share)));
            }
        }
        Ok(shares)
    }

    fn twin_of(&mut self, body: &Body) -> Result<Option<(Key, Share)>> {
        let Some(key) = self.tables.target.twin(body)? else { return Ok(None) };
        // The ids of one that was withdrawn would take the twin with them.
        if let Some(withdrawn) = self.tables.share(key)?.filter(|share| share.is_withdrawn) {
            self.tables.remove(key, &withdrawn)?;
        }
        Ok(self.tables.notice(key, self.context)?.map(|share| (key, share)))
    }

    /// For an item that this device does not hold. `absent` has the marks that it knows of it.
    fn add(&mut self, absent: Vec<(Key, Share)>, Record { state, body }: Record) -> Result<()> {
        let mut marks = state.marks.clone();
        for (_, share) in &absent {
            marks.merge(&share.state.marks);
        }
        let Some(&first_id) = marks.ids.first() else { return Ok(()) };
        let mut share = Share::default();
        let mut key = Key::Absent(first_id);
        if let Some(body) = body.filter(|_| !marks.hiding.is_hidden())
            && let Some(added) = self.tables.target.add(body, state.versions.copy_count())?
        {
            key = added;
            share = Share::new(key);
            share.seen = self.tables.target.facts_on_arrival(key)?.unwrap_or_default();
            share.state.versions = state.versions;
        }
        let is_known = matches!(&absent[..], [(_, known)] if known.state.marks == marks);
        if key.is_absent() && (is_known || !marks.hiding.was_ever_hidden()) {
            return Ok(());
        }
        for (key, share) in &absent {
            self.tables.remove(*key, share)?;
        }
        let from = (marks == state.marks).then_some(self.from);
        share.state.marks = marks;
        self.tables.link(key, &share)?;
        self.tables.list(key, &mut share, from)?;
        self.tables.save(key, &share)
    }

    /// `others` were apart here, and have turned out to be the same item.
    fn merge_into(
        &mut self,
        key: Key,
        before: Share,
        others: Vec<(Key, Share)>,
        record: Record,
    ) -> Result<()> {
        let mut share = before.clone();
        let mut has_more_than_sender = !others.is_empty();
        for (other_key, other) in others {
            self.absorb(key, &mut share, other_key, other)?;
        }
        let Record { state, body } = record;
        let has_earlier_values = matches!(&body, Some(Body::Entry(entry)) if !entry.earlier.is_empty());
        if !has_more_than_sender && !has_earlier_values && state == share.state {
            return Ok(());
        }
        self.merge_marks(key, &mut share, &state.marks)?;
        if let Some(body) = body {
            let taken = self.merge_body(key, &mut share, &state.versions, body)?;
            has_more_than_sender |= taken != Taken::All;
        }
        share.seen = self.tables.target.facts(key)?.unwrap_or_default();
        if share.state.marks.ids != before.state.marks.ids || has_more_than_sender {
            self.tables.link(key, &share)?;
        }
        let from = (share.state == state && !has_more_than_sender).then_some(self.from);
        self.tables.publish(key, &before, &mut share, from)
    }

    fn absorb(&mut self, key: Key, share: &mut Share, other_key: Key, other: Share) -> Result<()> {
        self.tables.remove(other_key, &other)?;
        self.merge_marks(key, share, &other.state.marks)?;
        // The other's records lie in the mailbox too, should this one be retracted.
        if let (Some((lowest, _)), Some((other_lowest, _))) = (&mut share.numbers, other.numbers) {
            *lowest = other_lowest.min(*lowest);
        }
        let Some(body) = self.tables.target.body(other_key)? else { return Ok(()) };
        if other.seen.is_hidden
            && let Key::Entry(id) = key
        {
            self.tables.target.set_hidden(id, true)?;
        }
        if self.merge_body(key, share, &other.state.versions, body)? != Taken::Nothing {
            self.tables.target.discard(other_key)?;
        }
        Ok(())
    }

    fn merge_marks(&mut self, key: Key, share: &mut Share, marks: &Marks) -> Result<()> {
        let was_hidden = share.state.marks.hiding.is_hidden();
        share.state.marks.merge(marks);
        let is_hidden = share.state.marks.hiding.is_hidden();
        match key {
            Key::Entry(id) if is_hidden != was_hidden => self.tables.target.set_hidden(id, is_hidden),
            _ => Ok(()),
        }
    }

    fn merge_body(&mut self, key: Key, share: &mut Share, versions: &Versions, body: Body) -> Result<Taken> {
        let target = &mut *self.tables.target;
        // A variable keeps no earlier value, and no other device has what is private in it.
        let is_irreplaceable = share.is_home && share.seen.reach == Reach::Private;
        let own_versions = &mut share.state.versions;
        let taken = match (key, target.body(key)?, body) {
            (Key::Entry(id), Some(Body::Entry(own)), Body::Entry(other)) => {
                let has_more = own.values().any(|value| other.values().all(|theirs| theirs != value));
                let update = update_of((own_versions, &own), (versions, *other), self.context.now);
                match (target.update(id, update)?, has_more) {
                    (false, _) => Taken::Nothing,
                    (true, true) => Taken::BesideOwnValues,
                    (true, false) => Taken::All,
                }
            }
            (_, Some(Body::Variable(own)), Body::Variable(other))
                if own.name == other.name && !is_irreplaceable =>
            {
                let is_outdated = versions.value <= own_versions.value;
                let is_taken = is_outdated || target.add(Body::Variable(other), 0)?.is_some();
                if is_taken { Taken::All } else { Taken::Nothing }
            }
            _ => Taken::Nothing,
        };
        if taken != Taken::Nothing {
            own_versions.merge(versions);
        }
        Ok(taken)
    }
}

/// What became of another device's content.
#[derive(PartialEq)]
enum Taken {
    Nothing,
    /// This device has values that the other lacks.
    BesideOwnValues,
    All,
}
