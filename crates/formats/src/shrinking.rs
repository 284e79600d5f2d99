//! Averaging squares of pixels as they come, in any order.

/// An image of `CHANNELS` samples a pixel, made smaller by a whole factor.
pub(crate) struct Shrinker<const CHANNELS: usize> {
    source: (u32, u32),
    /// Its square times the largest sample must fit in a sum.
    factor: u32,
    width: u32,
    sums: Vec<[u16; CHANNELS]>,
}

const LARGEST_FACTOR: u32 = 16;

impl<const CHANNELS: usize> Shrinker<CHANNELS> {
    pub fn new((width, height): (u32, u32), most_pixels: u64) -> Self {
        let pixels_at = |factor: u32| u64::from(width.div_ceil(factor)) * u64::from(height.div_ceil(factor));
        let factor =
            (1..LARGEST_FACTOR).find(|&factor| pixels_at(factor) <= most_pixels).unwrap_or(LARGEST_FACTOR);
        let sums = vec![[0; CHANNELS]; pixels_at(factor) as usize];
        Self { source: (width, height), factor, width: width.div_ceil(factor), sums }
    }

    pub fn add(&mut self, x: u32, y: u32, pixel: [u8; CHANNELS]) {
        let place = y / self.factor * self.width + x / self.factor;
        for (sum, sample) in self.sums[place as usize].iter_mut().zip(pixel) {
            *sum += u16::from(sample);
        }
    }

    /// The width, the height and the samples.
    pub fn finish(self) -> (u32, u32, Vec<u8>) {
        // The squares at the right and lower edges may be cut.
        let side = |index: u32, whole: u32| (whole - index * self.factor).min(self.factor) as u16;
        let mut samples = Vec::with_capacity(self.sums.len() * CHANNELS);
        for (y, row) in (0..).zip(self.sums.chunks(self.width as usize)) {
            for (x, sums) in (0..).zip(row) {
                let count = side(x, self.source.0) * side(y, self.source.1);
                samples.extend(sums.map(|sum| (sum / count) as u8));
            }
        }
        (self.width, self.source.1.div_ceil(self.factor), samples)
    }
}
