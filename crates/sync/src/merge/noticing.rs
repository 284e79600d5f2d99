//! Turning what was done on this device into records and tombstones.

use cliplog_protocol::Result;
use cliplog_protocol::time::Micros;

use super::history::{Change, Facts, Key, Reach};
use super::state::{Cause, ItemId, Writer};
use super::tables::{Share, Tables, shared_variables};

/// Who merges, and when.
#[derive(Clone, Copy)]
pub struct Context {
    pub writer: Writer,
    /// For the ids of new items.
    pub prefix: u64,
    pub now: Micros,
}

impl Tables<'_> {
    pub fn notice_changes(&mut self, context: Context, limit: usize) -> Result<()> {
        for _ in 0..limit {
            match self.target.take_change()? {
                None => break,
                Some(Change::Entry(id)) => self.notice_entry(id, context)?,
                Some(Change::Forgotten(id)) => self.notice_erasure(Key::Entry(id), Cause::Forgotten)?,
                Some(Change::Expired(id)) => self.notice_erasure(Key::Entry(id), Cause::Expired)?,
                Some(Change::Deleted(id)) => self.notice_erasure(Key::Entry(id), Cause::Deleted)?,
                Some(Change::Variables) => self.notice_variables(context)?,
            }
        }
        Ok(())
    }

    fn notice_entry(&mut self, id: u64, context: Context) -> Result<()> {
        let was_hidden = self.share(Key::Entry(id))?.map(|share| share.seen.is_hidden);
        let is_hidden = self.notice(Key::Entry(id), context)?.map(|share| share.seen.is_hidden);
        // A variable is as private as the entries that it was made from.
        if was_hidden.zip(is_hidden).is_some_and(|(before, now)| before != now) {
            self.notice_variables(context)?;
        }
        Ok(())
    }

    pub fn notice_variables(&mut self, context: Context) -> Result<()> {
        let present = self.target.variables()?;
        for key in shared_variables(self.target)? {
            if !present.contains(&key) {
                self.notice_erasure(key, Cause::Forgotten)?;
            }
        }
        present.into_iter().try_for_each(|key| self.notice(key, context).map(drop))
    }

    fn notice_erasure(&mut self, key: Key, cause: Cause) -> Result<()> {
        let Some(share) = self.share(key)? else { return Ok(()) };
        // An expiry holds by the clock that set it. Another, which may be years off, speaks for itself only.
        if cause == Cause::Expired && !share.is_home {
            self.retract(&share);
            return self.remove_locally(key, share);
        }
        self.add_tombstones_for(&share, cause)?;
        self.remove(key, &share)
    }

    /// For an item that is gone from this device alone. A hide must still be passed on.
    pub fn remove_locally(&mut self, key: Key, share: Share) -> Result<()> {
        self.remove(key, &share)?;
        let marks = share.state.marks;
        let is_owed = share.numbers.is_some() && !share.is_withdrawn && marks.hiding.was_ever_hidden();
        let Some(&id) = marks.ids.first().filter(|_| is_owed) else { return Ok(()) };
        let mut absent = Share::default();
        absent.state.marks = marks;
        self.link(Key::Absent(id), &absent)?;
        self.list(Key::Absent(id), &mut absent, None)?;
        self.save(Key::Absent(id), &absent)
    }

    /// Brings an item's share up to date. `None` where the item is gone.
    pub fn notice(&mut self, key: Key, context: Context) -> Result<Option<Share>> {
        let mut known = self.share(key)?;
        let Some(facts) = self.target.facts(key)? else {
            if let Some(share) = known {
                self.remove_locally(key, share)?;
            }
            return Ok(None);
        };
        // An edit may have taken the credential out, or a pattern was wrong. The old ids have tombstones.
        let is_cleared = |seen: Facts| {
            seen.value != facts.value || (seen.reach == Reach::Private && facts.reach != Reach::Private)
        };
        if let Some(share) = known.take_if(|share| share.is_withdrawn && is_cleared(share.seen)) {
            self.remove(key, &share)?;
        }
        let before = match known {
            Some(share) if share.seen == facts => return Ok(Some(share)),
            Some(share) => share,
            None => self.new_share(key, context)?,
        };
        let mut share = before.clone();
        share.stamp_changes(facts, context);
        let turned_private = facts.reach == Reach::Private && before.seen.reach != Reach::Private;
        let has_left_as_it_is = before.numbers.is_some() && facts.value == before.seen.value;
        if turned_private && has_left_as_it_is && share.is_home {
            self.add_tombstones_for(&share, Cause::Withdrawn)?;
            share.is_withdrawn = true;
        }
        self.publish(key, &before, &mut share, None)?;
        Ok(Some(share))
    }

    fn new_share(&mut self, key: Key, context: Context) -> Result<Share> {
        self.counters.last_id += 1;
        let mut share = Share { is_home: true, ..Share::new(key) };
        share.state.marks.ids.insert(ItemId { prefix: context.prefix, number: self.counters.last_id });
        self.link(key, &share)?;
        Ok(share)
    }

    /// Saves a share, and lists its record anew where other devices have something to learn.
    pub fn publish(
        &mut self,
        key: Key,
        before: &Share,
        share: &mut Share,
        from: Option<Writer>,
    ) -> Result<()> {
        if before.seen.may_leave() && !share.seen.may_leave() {
            self.retract(before);
        }
        let has_new_content =
            before.state != share.state || before.seen.value != share.seen.value || !before.seen.may_leave();
        let is_known_elsewhere = share.numbers.is_some() || share.state.marks.ids.len() > 1 || from.is_some();
        let has_new_marks = is_known_elsewhere && before.state.marks != share.state.marks;
        let has_news = has_new_marks || (has_new_content && share.seen.may_leave());
        if has_news && !share.is_withdrawn {
            self.list(key, share, from)?;
        }
        self.save(key, share)
    }
}

impl Share {
    /// Stamps each part that differs from what was seen.
    fn stamp_changes(&mut self, facts: Facts, Context { writer, now, .. }: Context) {
        let seen = std::mem::replace(&mut self.seen, facts);
        let versions = &mut self.state.versions;
        if facts.value != seen.value {
            versions.value.advance(facts.changed_at, writer);
            self.is_home = true;
        }
        if facts.copies > seen.copies {
            versions.copy.advance(facts.copied_at, writer);
            let own = versions.copies.entry(writer).or_default();
            *own = own.saturating_add(facts.copies - seen.copies);
        }
        if facts.details != seen.details {
            versions.details.advance(now, writer);
        }
        if facts.pin != seen.pin {
            versions.pin.advance(now, writer);
        }
        if facts.expiry != seen.expiry {
            versions.expiry.advance(now, writer);
        }
        match (seen.is_hidden, facts.is_hidden) {
            (false, true) => self.state.marks.hiding.hide(now, writer),
            (true, false) => self.state.marks.hiding.unhide(),
            _ => {}
        }
    }
}
