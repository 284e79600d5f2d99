//! Which entries have yet to be embedded, and keeping their vectors. The worker says when.

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering;

use cliplog_protocol::Result;
use cliplog_protocol::embedding::Vector;
use cliplog_store::{Batch, Entry, Position, Snapshot, VectorEditions, loose_weight};
use cliplog_text::meaning::passage;

use super::loading::Viewer;
use super::state::History;
use super::strikes::Task;
use crate::policy::View;

/// So many rows are dropped in one transaction, so that no copy waits long behind it.
const CLEARED_AT_ONCE: usize = 5000;
/// So many entries are looked at under one snapshot.
const LOOKED_AT_ONCE: usize = 5000;
/// The lens is the edition of the masking that the vectors were made under. This stands for none: while a
/// check is under way, and once the model is removed.
const NO_LENS: u64 = u64::MAX;

/// An entry that waits, with its passage for each audience where those differ.
pub(crate) struct Unembedded {
    entry: Entry,
    pub passages: Vec<String>,
}

pub(crate) struct Embedded {
    entry: Entry,
    vectors: Vec<(String, Vector)>,
}

impl Unembedded {
    pub fn position(&self) -> Position {
        self.entry.position()
    }

    /// There is one for each passage.
    pub fn with(self, vectors: Vec<Vector>) -> Embedded {
        Embedded { entry: self.entry, vectors: self.passages.into_iter().zip(vectors).collect() }
    }
}

/// What a scan of some of the history has found.
pub(crate) enum Scan {
    Found(Box<Unembedded>),
    /// Nothing waits from this position on.
    Reached(Position),
    End,
}

impl History {
    /// The entries that have no vectors, or those of another model than the one given.
    pub fn unembedded_count(&self, model: Option<u64>) -> Result<u64> {
        let snapshot = self.store.snapshot()?;
        let stored = snapshot.vector_editions()?.model;
        let embedded =
            if model.is_some_and(|model| model != stored) { 0 } else { snapshot.embedded_count()? };
        Ok(snapshot.entry_count()?.saturating_sub(embedded))
    }

    pub fn newest_position(&self) -> Result<Option<Position>> {
        Ok(self.store.snapshot()?.newest_position()?)
    }

    /// Erases the vectors of any other model.
    pub fn use_model(&self, model: Option<u64>) -> Result<()> {
        let snapshot = self.store.snapshot()?;
        let stored = snapshot.vector_editions()?.model;
        let is_in_use = match model {
            Some(model) => model == stored,
            None => stored == 0 && snapshot.embedded_count()? == 0,
        };
        drop(snapshot);
        if is_in_use {
            return Ok(());
        }
        let lens = if model.is_some() { View::guest(self.policy()).edition() } else { NO_LENS };
        let editions = VectorEditions { model: model.unwrap_or(0), lens };
        let clear_some = |batch: &mut Batch| -> Result<bool> {
            let is_clear = batch.clear_vectors(CLEARED_AT_ONCE)?;
            if is_clear {
                batch.set_vector_editions(editions);
            }
            Ok(is_clear)
        };
        while !self.store.write(clear_some)? {
            if self.is_closing() {
                return Ok(());
            }
        }
        self.ask_for_packing();
        Ok(())
    }

    /// If so, the index may have vectors to take in or to drop.
    pub fn has_had_a_model(&self) -> Result<bool> {
        Ok(self.store.snapshot()?.vector_editions()? != VectorEditions::default())
    }

    /// What the vectors will go by once all are checked, where entries may now read otherwise than before.
    pub fn begin_vector_check(&self, owner: &View) -> Result<Option<VectorEditions>> {
        let stored = self.store.snapshot()?.vector_editions()?;
        let due = VectorEditions { lens: owner.as_guest().edition(), ..stored };
        if due == stored {
            return Ok(None);
        }
        // A check that is cut short stays due, even where the lens changes back.
        if stored.lens != NO_LENS {
            self.set_vector_editions(VectorEditions { lens: NO_LENS, ..stored })?;
        }
        Ok(Some(due))
    }

    pub fn set_vector_editions(&self, editions: VectorEditions) -> Result<()> {
        self.store.write(|batch| {
            batch.set_vector_editions(editions);
            Ok(())
        })
    }

    /// The newest entry in `range` that waits. With `checks`, so does one that lacks a vector for its text.
    pub fn next_unembedded(
        &self,
        owner: &View,
        range: RangeInclusive<Position>,
        checks: bool,
    ) -> Result<Scan> {
        let snapshot = self.store.snapshot()?;
        let mut scan = Scan::End;
        for position in snapshot.positions(range)?.rev().take(LOOKED_AT_ONCE) {
            let position = position?;
            scan = Scan::Reached(position);
            let is_embedded = snapshot.is_embedded(position.id)?;
            if is_embedded && !checks {
                continue;
            }
            let Some(entry) = snapshot.entry(position.id)? else { continue };
            let passages = self.passages(owner, &snapshot, &entry);
            if !is_embedded || passages.iter().any(|text| snapshot.vector(&entry, text).is_none()) {
                return Ok(Scan::Found(Box::new(Unembedded { entry, passages })));
            }
            if self.is_closing() {
                break;
            }
        }
        Ok(scan)
    }

    /// A hidden entry has a guest's too, for when it is shown again.
    fn passages(&self, owner: &View, snapshot: &Snapshot, entry: &Entry) -> Vec<String> {
        let passage_for = |view: &View| {
            let seen = Viewer::new(view, snapshot).present_text(entry).ok()?;
            Some(passage(&seen.text()).to_owned()).filter(|passage| !passage.is_empty())
        };
        let both = || Vec::from_iter([owner, &owner.as_guest()].into_iter().filter_map(passage_for));
        let made = self.strikes.guard(Task::Embedding, entry.id, entry.disk_weight(), both);
        let (mut passages, _) = made.unwrap_or_default();
        passages.dedup();
        passages
    }

    pub fn keep_vectors(&self, embedded: &[Embedded]) -> Result<()> {
        self.store.write(|batch| {
            embedded.iter().try_for_each(|Embedded { entry, vectors }| batch.set_vectors(entry, vectors))
        })?;
        let weight = embedded.iter().map(|embedded| loose_weight(&embedded.entry)).sum();
        self.loose_vectors.fetch_add(weight, Ordering::Relaxed);
        // A search by meaning may be waiting for one of these.
        self.signals.changed.raise();
        self.activity.note();
        Ok(())
    }

    /// Has the index take in the vectors, where at least `weight` of them were kept since it last did.
    pub fn pack_vectors_beyond(&self, weight: u64) {
        if self.loose_vectors.load(Ordering::Relaxed) >= weight {
            self.ask_for_packing();
        }
    }

    pub fn ask_for_packing(&self) {
        self.loose_vectors.store(0, Ordering::Relaxed);
        self.is_packing_due.store(true, Ordering::Relaxed);
        self.signals.indexing.raise();
    }

    /// For the indexing worker, between its builds.
    pub fn plan_packing(&self) -> Result<()> {
        if self.is_packing_due.swap(false, Ordering::Relaxed) {
            self.store.outdate_unpacked_segments()?;
            self.note_caches();
        }
        Ok(())
    }
}
