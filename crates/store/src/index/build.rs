//! Choosing the next stretch to index, and making its segment.

use std::ops::RangeInclusive;

use super::file::SealedFile;
use super::manifest::{Listed, file_name};
use super::schema::Builder;
use super::{Lens, Stretch};
use crate::keys::{Seed, random};
use crate::{Error, Position, Result, Snapshot, Store};

/// A segment's largest weight. It bounds the memory of a build, and the work after a forget.
const FULL: u64 = 14 << 20;
/// Segments this light are always joined, so that single copies do not each get a file.
const LIGHT: u64 = 64 << 10;

/// The builds under way, so that a change to their stretch can void them.
#[derive(Default)]
pub(crate) struct Builds(Vec<Build>);

struct Build {
    name: u64,
    /// `None` while it is being chosen, when any position may turn out to matter.
    range: Option<RangeInclusive<Position>>,
    touched: Vec<Position>,
}

impl Builds {
    pub fn spoil(&mut self, touched: &[Position]) {
        for Build { range, touched: seen, .. } in &mut self.0 {
            seen.extend(touched.iter().filter(|at| range.as_ref().is_none_or(|range| range.contains(at))));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|build| build.name)
    }
}

fn overlap(a: &RangeInclusive<Position>, b: &RangeInclusive<Position>) -> bool {
    a.start() <= b.end() && b.start() <= a.end()
}

impl Store {
    /// Builds one segment, and says whether there was one to build. Unless `settle` is set, only a
    /// full one is worth it. Several threads may call this at once.
    pub fn index_step(&self, lens: &dyn Lens, settle: bool) -> Result<bool> {
        let damaged = self.segments.damaged.lock().clone();
        let is_useless = |listed: &Listed| listed.edition != lens.edition() || damaged.contains(&listed.name);
        if self.snapshot()?.segment_list()?.iter().any(is_useless) {
            self.write(|batch| batch.drop_segments(is_useless))?;
        }
        self.segments.damaged.lock().retain(|name| !damaged.contains(name));

        let name = u64::from_le_bytes(random());
        let built = self.build(name, lens, settle);
        let mut writer = self.writer.lock();
        let build = writer.builds.0.iter().find(|build| build.name == name);
        let touched = build.map(|build| build.touched.clone()).unwrap_or_default();
        let outcome = match built {
            Ok(Some((listed, _))) if touched.iter().any(|at| listed.range().contains(at)) => Ok(true),
            Ok(Some((mut listed, seed))) => self.write_as(&mut writer, |batch| {
                batch.drop_segments(|old| overlap(&old.range(), &listed.range()))?;
                // Until now the key was in memory only, so a void or unfinished file is just noise.
                listed.slot = self.slots.allocate(&random(), &seed)?;
                batch.filled.push(listed.slot);
                batch.list_segment(&listed).map(|()| true)
            }),
            Ok(None) => Ok(false),
            Err(error) => Err(error),
        };
        writer.builds.0.retain(|build| build.name != name);
        if !matches!(outcome, Ok(false)) {
            self.snapshot()?.remove_unlisted_files(&writer.builds)?;
        }
        outcome
    }

    fn build(&self, name: u64, lens: &dyn Lens, settle: bool) -> Result<Option<(Listed, Seed)>> {
        let planning = self.segments.planning.lock();
        let mut writer = self.writer.lock();
        let claimed = Vec::from_iter(writer.builds.0.iter().filter_map(|build| build.range.clone()));
        writer.builds.0.push(Build { name, range: None, touched: Vec::new() });
        let snapshot = self.snapshot()?;
        drop(writer);
        let Some(range) = snapshot.plan(lens.edition(), &claimed, settle)? else { return Ok(None) };
        let mut writer = self.writer.lock();
        let ours = writer.builds.0.iter_mut().filter(|build| build.name == name);
        ours.for_each(|build| build.range = Some(range.clone()));
        drop((writer, planning));

        let (mut builder, mut weight) = (Builder::new()?, 0);
        // Newest first, so that a search can stop at its first matches.
        for position in snapshot.positions(range.clone())?.rev() {
            let Some(entry) = snapshot.entry(position?.id)? else { continue };
            weight += entry.index_weight();
            lens.documents(&snapshot, &entry)
                .into_iter()
                .try_for_each(|document| builder.add(&entry, document))?;
        }
        // Reads that failed with the database would otherwise pass for damaged entries.
        snapshot.positions(range.clone())?.next().transpose()?;
        drop(snapshot);
        let seed = random();
        SealedFile::write(
            &*self.disk.create(&file_name(name))?,
            &self.keys.cipher(&seed),
            builder.finish()?,
        )?;
        let (oldest, newest) = range.into_inner();
        Ok(Some((
            Listed { name, slot: 0, edition: lens.edition(), oldest, newest, weight, stale_weight: 0 },
            seed,
        )))
    }
}

impl Snapshot<'_> {
    fn plan(
        &self,
        edition: u64,
        claimed: &[RangeInclusive<Position>],
        settle: bool,
    ) -> Result<Option<RangeInclusive<Position>>> {
        let mut stretches = self.stretches(edition)?;
        stretches.retain(|stretch| {
            stretch.segment.is_some()
                || self.positions(stretch.range.clone()).is_ok_and(|mut all| all.next().is_some())
        });
        for (at, stretch) in stretches.iter().enumerate().filter(|(_, stretch)| stretch.segment.is_none()) {
            // A long stretch is indexed from its old end, where other builds may be at work already.
            let inside = claimed.iter().filter(|claim| overlap(claim, &stretch.range));
            let claimed_end = inside.map(|claim| claim.end().after()).max();
            let open = claimed_end.unwrap_or(*stretch.range.start())..=*stretch.range.end();
            let Some((range, weight)) = self.oldest_fill(open)? else { continue };
            if weight >= FULL {
                return Ok(Some(range));
            } else if settle {
                let older = if claimed_end.is_some() { &[] } else { &stretches[at + 1..] };
                return Ok(Some(join_older(range, weight, older, claimed)));
            }
        }
        Ok(None)
    }

    /// The oldest entries of `range` that fill one segment, and their weight.
    fn oldest_fill(
        &self,
        range: RangeInclusive<Position>,
    ) -> Result<Option<(RangeInclusive<Position>, u64)>> {
        let (mut filled, mut weight) = (None::<RangeInclusive<Position>>, 0);
        if range.is_empty() {
            return Ok(None);
        }
        for position in self.positions(range)? {
            let position = position?;
            weight += self.entry(position.id)?.ok_or(Error::Damaged("an entry is missing"))?.index_weight();
            filled = Some(filled.map_or(position, |filled| *filled.start())..=position);
            if weight >= FULL {
                break;
            }
        }
        Ok(filled.map(|range| (range, weight)))
    }
}

/// Takes in older segments that are no heavier, as a binary counter carries. That keeps both the
/// number of light segments and the rebuilds of each entry logarithmic.
fn join_older(
    mut range: RangeInclusive<Position>,
    mut weight: u64,
    older: &[Stretch],
    claimed: &[RangeInclusive<Position>],
) -> RangeInclusive<Position> {
    for listed in older.iter().map_while(|stretch| stretch.segment) {
        let is_claimed = claimed.iter().any(|claim| overlap(claim, &listed.range()));
        if is_claimed || listed.weight > weight.max(LIGHT) || weight + listed.weight > FULL {
            break;
        }
        (range, weight) = (listed.oldest..=*range.end(), weight + listed.weight);
    }
    range
}
