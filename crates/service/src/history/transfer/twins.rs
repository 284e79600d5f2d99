//! The entries that hold the same value, looked up once for a run of lines.

use std::collections::HashMap;

use cliplog_store::{Entry, Mode, Part, Position, Reader, Result};

#[derive(Default)]
pub(super) struct Twins(HashMap<Vec<Part>, Vec<Position>>);

impl Twins {
    /// Oldest first.
    pub fn of(&mut self, log: &Reader<impl Mode>, parts: &[Part]) -> Result<&[Position]> {
        if !self.0.contains_key(parts) {
            let positions = Vec::from_iter(log.twins(parts)?.iter().map(Entry::position));
            // Most values are new, and are not worth keeping.
            if positions.is_empty() {
                return Ok(&[]);
            }
            self.0.insert(parts.to_vec(), positions);
        }
        Ok(&self.0[parts])
    }

    /// The entry is new, or has moved on from `before`.
    pub fn note(&mut self, entry: &Entry, before: Option<Position>) {
        let Some(positions) = self.0.get_mut(&entry.parts) else { return };
        if let Some(Ok(place)) = before.map(|before| positions.binary_search(&before)) {
            positions.remove(place);
        }
        if let Err(place) = positions.binary_search(&entry.position()) {
            positions.insert(place, entry.position());
        }
    }
}
