//! Storing one copy: as a new entry, or as one more copy of the entry that holds the same value.

use cliplog_store::{
    Actor, Batch, EARLIER_LIMIT, Entry, EntryId, Origin, Parts, Position, Provenance, Result,
};

use super::keeping::{Kept, hide};
use super::loading::Viewer;
use super::state::History;
use crate::policy::{Source, Verdict, View};

impl History {
    pub(super) fn record_in(&self, batch: &mut Batch, verdict: &Verdict, kept: Kept) -> Result<EntryId> {
        let arrival = &verdict.arrival;
        batch.act_as(verdict.actor());
        let origin = if arrival.source.is_desktop() { Origin::Copied } else { Origin::Written };
        let from = Provenance::now(origin, arrival.app.as_deref());
        let repeats_hidden = kept.repeats_hidden(batch)?;
        let result = kept.put_result(batch)?;
        let parts = kept.put(batch)?;
        let twin = self.twin(batch, verdict, &parts, result.as_ref())?;
        let mut is_fresh_copy = true;
        let mut entry = match twin {
            Some(twin) if arrival.source == Source::Found && is_newest(batch, &twin)? => {
                is_fresh_copy = false;
                twin
            }
            Some(twin) => batch.copy_again(twin.id, from)?,
            None if repeats_hidden => {
                let entry = batch.add(parts, from)?;
                hide(batch, entry)?
            }
            None => batch.add(parts, from)?,
        };
        entry = kept.put_address(batch, entry)?;
        // An earlier copy's application formats could paste as something else. This one's come later.
        if is_fresh_copy && arrival.source.is_desktop() && !entry.pinned {
            entry = kept.put_app_formats(batch, entry)?;
        }
        if let Some(result) = result.filter(|result| entry.parts != **result) {
            entry = batch.edit(entry.id, result, None)?;
        }
        Ok(kept.apply_to(batch, entry, is_fresh_copy)?.id)
    }

    /// The entry that a copy merges with.
    fn twin(
        &self,
        batch: &Batch,
        verdict: &Verdict,
        parts: &Parts,
        result: Option<&Parts>,
    ) -> Result<Option<Entry>> {
        let has_room = |twin: &Entry| result.is_none() || twin.earlier.len() < EARLIER_LIMIT;
        if let Some(id) = verdict.arrival.entry
            && let Some(entry) = batch.entry(id)?
        {
            return Ok(Some(entry).filter(has_room));
        }
        let mut twins = batch.twins(parts)?;
        if let Some(result) = result {
            let came_from_it = |twin: &Entry| twin.earlier.iter().any(|value| value.parts == **parts);
            twins.extend(batch.twins(result)?.into_iter().filter(came_from_it));
        }
        if !twins.is_empty() && verdict.actor() == Actor::Guest {
            let view = View::guest(self.policy());
            let viewer = Viewer::new(&view, batch);
            twins.retain(|twin| viewer.may_merge_with(twin));
        }
        Ok(twins.into_iter().max_by_key(|twin| twin.hidden).filter(has_room))
    }
}

/// The entry may have been forgotten or edited since the copy.
pub(super) fn complete_in(batch: &mut Batch, id: EntryId, verdict: &Verdict) -> Result<()> {
    let holds_the_copy =
        |entry: &Entry| batch.content(&entry.parts).is_ok_and(|content| content == *verdict.content());
    // A snippet must not paste another formula because that has the same value.
    let is_fixed = |entry: &Entry| entry.is_pinned_by_owner() && !entry.app_formats.is_empty();
    let entry = batch.entry(id)?.filter(|entry| holds_the_copy(entry) && !is_fixed(entry));
    if let Some(entry) = entry
        && let Some(kept) = Kept::of(verdict)
    {
        batch.act_as(Actor::Owner);
        kept.put_app_formats(batch, entry)?;
    }
    Ok(())
}

fn is_newest(batch: &Batch, entry: &Entry) -> Result<bool> {
    Ok(batch.positions(entry.position().after()..=Position::LAST)?.next().is_none())
}
