//! What the fuzz targets need of this crate.

use cliplog_protocol::embedding::Vector;

use crate::config::{Config, Pooling};
use crate::encoder::Encoder;
use crate::weights::Weights;

/// Panics unless a model that loads gives a vector of its width, or an error.
pub fn model(config: &[u8], weights: &[u8]) {
    _ = Pooling::parse(config);
    let (Ok(shape), Ok(weights)) = (Config::parse(config), Weights::parse(weights)) else { return };
    let Ok(encoder) = Encoder::load(&weights, shape) else { return };
    if encoder.token_limit() >= 2
        && let Ok(numbers) = encoder.encode(&[0, 1], 2)
    {
        assert_eq!(numbers.len(), 2 * encoder.width());
        Vector::of(&numbers);
    }
}
