//! A text's meaning as a direction, in one byte for each dimension.

use serde::{Deserialize, Serialize};

pub const DIMENSION_LIMIT: usize = 1024;
const SCALE_SIZE: usize = size_of::<f32>();

/// The bytes are the scale that gives it a length of one, and then a signed byte for each dimension.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vector(Vec<u8>);

/// A vector in the form that is quickest to compare with many.
pub struct Probe {
    scale: f32,
    numbers: Vec<i16>,
}

impl Vector {
    pub fn of(numbers: &[f32]) -> Self {
        let largest = numbers.iter().fold(f32::MIN_POSITIVE, |largest, number| number.abs().max(largest));
        let steps = Vec::from_iter(numbers.iter().map(|number| (number / largest * 127.0).round()));
        let length = steps.iter().map(|step| step * step).sum::<f32>().sqrt();
        let mut bytes = length.max(1.0).recip().to_le_bytes().to_vec();
        bytes.extend(steps.iter().map(|&step| (step as i8).cast_unsigned()));
        Self(bytes)
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let dimensions = bytes.len().checked_sub(SCALE_SIZE)?;
        (1..=DIMENSION_LIMIT).contains(&dimensions).then_some(Self(bytes))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// One of its size that has no direction.
    pub fn blank(&self) -> Self {
        Self(vec![0; self.0.len()])
    }

    pub fn probe(&self) -> Probe {
        let (scale, numbers) = split(&self.0);
        Probe { scale, numbers: numbers.iter().map(|byte| byte.cast_signed().into()).collect() }
    }
}

impl Probe {
    /// The cosine of the angle to the vector that has these bytes. `None` where that is blank.
    pub fn similarity(&self, vector: &[u8]) -> Option<f32> {
        let (scale, numbers) = split(vector);
        // Runs of a fixed length compile to vector instructions that are twice as fast.
        let (our_runs, our_rest) = self.numbers.as_chunks::<32>();
        let (their_runs, their_rest) = numbers.as_chunks::<32>();
        let runs: i32 = our_runs.iter().zip(their_runs).map(|(ours, theirs)| dot(ours, theirs)).sum();
        let sum = runs + dot(our_rest, their_rest);
        (scale > 0.0).then_some(sum as f32 * self.scale * scale)
    }
}

#[inline]
fn dot(ours: &[i16], theirs: &[u8]) -> i32 {
    ours.iter().zip(theirs).map(|(&ours, theirs)| i32::from(ours) * i32::from(theirs.cast_signed())).sum()
}

fn split(bytes: &[u8]) -> (f32, &[u8]) {
    bytes.split_first_chunk().map_or((0.0, &[]), |(scale, numbers)| (f32::from_le_bytes(*scale), numbers))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_is_the_cosine() {
        let mut random = fastrand::Rng::with_seed(1);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        for _ in 0..200 {
            let size = 10f32.powi(random.i32(-6..6));
            let pull = random.f32() * 4.0 - 2.0;
            let one = Vec::from_iter((0..400).map(|_| (random.f32() - 0.5) * size));
            let other = Vec::from_iter(one.iter().map(|number| number / size * pull + random.f32() - 0.5));
            let cosine = dot(&one, &other) / dot(&one, &one).sqrt() / dot(&other, &other).sqrt();
            let similarity = Vector::of(&one).probe().similarity(Vector::of(&other).as_bytes()).unwrap();
            assert!((similarity - cosine).abs() < 0.003, "{similarity} {cosine}");
        }
        let nothing = Vector::of(&[0.0; 4]);
        assert_eq!(nothing.probe().similarity(nothing.as_bytes()), Some(0.0));
        assert_eq!(nothing.probe().similarity(nothing.blank().as_bytes()), None);
    }
}
