//! Scoring by meaning. A score depends on the other entries too, so only those that the searcher may see
//! are tallied, each once, whether or not the index has them.

use cliplog_text::meaning::stem_score;

use crate::log::Position;

/// What one point of BM25 is worth, in standard deviations of similarity.
const WORDS_WEIGHT: f32 = 0.2;
/// The similarity that a point of BM25 suggests, for an entry that has no vector yet.
const SIMILARITY_BY_WORDS: f32 = 0.6;
/// Among few or alike entries, a small difference must not look like a great one.
const LEAST_DEVIATION: f64 = 0.03;

/// The entries, newest first, with what each has in common with the query.
pub(super) struct Tally {
    pub rows: Vec<Row>,
    /// For each stem, the rows that hold it, with their scores.
    holders: Vec<Vec<(u32, f32)>>,
}

pub(super) struct Row {
    pub position: Position,
    pub similarity: Option<f32>,
    /// The quick check of the query's filters does not rule it out.
    pub may_be_hit: bool,
}

impl Tally {
    pub fn new(stems: usize) -> Self {
        Self { rows: Vec::new(), holders: vec![Vec::new(); stems] }
    }

    pub fn note_stem(&mut self, stem: usize, row: usize, count: u32, length: usize) {
        if count > 0 {
            self.holders[stem].push((row as u32, stem_score(count, length)));
        }
    }

    /// Takes back the rows from `first` on.
    pub fn truncate(&mut self, first: usize) {
        self.rows.truncate(first);
        for holders in &mut self.holders {
            holders.retain(|&(row, _)| (row as usize) < first);
        }
    }

    /// Those that may be hits and have a vector or a stem, each with a number that rises with its score.
    pub fn scores(&self) -> impl Iterator<Item = (Position, u32)> {
        let (mean, deviation) = self.mean_and_deviation();
        let rows = self.rows.iter().zip(self.bm25()).filter(|(row, _)| row.may_be_hit);
        rows.filter_map(move |(row, words)| {
            let by_words = (words > 0.0).then_some(words * SIMILARITY_BY_WORDS);
            let likeness = row.similarity.map(|similarity| (similarity - mean) / deviation).or(by_words)?;
            Some((row.position, sort_key(likeness + words * WORDS_WEIGHT)))
        })
    }

    fn bm25(&self) -> Vec<f32> {
        let mut scores = vec![0.0; self.rows.len()];
        for holders in &self.holders {
            let rarity = ((self.rows.len() as f32 + 1.0) / (holders.len() as f32 + 0.5)).ln();
            for &(row, score) in holders {
                scores[row as usize] += rarity * score;
            }
        }
        scores
    }

    /// Models differ in how alike they find unrelated texts, so similarity is measured against the rest.
    fn mean_and_deviation(&self) -> (f32, f32) {
        let mut count = 0.0;
        let mut sum = 0.0;
        let mut squares = 0.0;
        for similarity in self.rows.iter().filter_map(|row| row.similarity).map(f64::from) {
            count += 1.0;
            sum += similarity;
            squares += similarity * similarity;
        }
        let mean = sum / count;
        let deviation = (squares / count - mean * mean).sqrt().max(LEAST_DEVIATION);
        (mean as f32, deviation as f32)
    }
}

/// A whole number that sorts as the score does. No similarity is 100 deviations under the mean.
fn sort_key(score: f32) -> u32 {
    ((f64::from(score) + 100.0) * 1e5) as u32
}
