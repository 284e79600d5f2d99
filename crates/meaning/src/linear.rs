//! A dense layer in 8-bit integers, which is several times as fast as in floats.
//!
//! Each token and each output has a scale of its own, so one large number costs the others no precision.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::MinMax;

use crate::error::Result;
use crate::weights::Weights;

pub(crate) struct Linear {
    gemm: GemmExecutor<u8, i8, i32>,
    weights: PackedBMatrix<i8>,
    /// For each output.
    scales: Vec<f32>,
    biases: Vec<f32>,
    inputs: usize,
}

/// One row for each token.
#[derive(Default)]
struct Quantised {
    numbers: Vec<u8>,
    scales: Vec<f32>,
    zero_points: Vec<u8>,
}

impl Linear {
    /// Layers of the same shape that are named together become one, with their outputs side by side.
    pub fn load(weights: &Weights, names: &[String], inputs: usize, outputs: usize) -> Result<Self> {
        let gemm = GemmExecutor::new();
        // Some processors add pairs of products in 16 bits.
        let largest = if gemm.may_saturate() { 63.0 } else { 127.0 };
        let mut numbers = Vec::new();
        let mut scales = Vec::new();
        let mut biases = Vec::new();
        for name in names {
            biases.extend(weights.numbers(&format!("{name}.bias"), 1, outputs)?);
            for row in weights.numbers(&format!("{name}.weight"), outputs, inputs)?.chunks(inputs) {
                let (least, most) = MinMax::new(row).dispatch();
                let scale = most.max(-least).max(f32::MIN_POSITIVE) / largest;
                numbers.extend(row.iter().map(|number| low_byte(number / scale).cast_signed()));
                scales.push(scale);
            }
        }
        let weights =
            gemm.prepack_b(NdTensorView::from_data([scales.len(), inputs], &numbers[..]).transposed());
        Ok(Self { gemm, weights, scales, biases, inputs })
    }

    pub fn apply(&self, tokens: &[f32]) -> Vec<f32> {
        let Quantised { numbers, scales: token_scales, zero_points } = quantise(tokens, self.inputs);
        let rows = NdTensorView::from_data([token_scales.len(), self.inputs], &numbers[..]);
        let mut sums = vec![0; token_scales.len() * self.scales.len()];
        let options =
            GemmOptions { a_quant: Some(QuantParams { zero_point: &zero_points }), ..GemmOptions::default() };
        self.gemm
            .gemm(&mut sums, GemmInputA::Unpacked(rows), GemmInputB::Packed(&self.weights), options)
            .expect("the sizes were checked on loading");
        let mut outputs = Vec::with_capacity(sums.len());
        for (sums, token_scale) in sums.chunks(self.scales.len()).zip(token_scales) {
            let parts = sums.iter().zip(&self.scales).zip(&self.biases);
            outputs.extend(parts.map(|((&sum, scale), bias)| sum as f32 * token_scale * scale + bias));
        }
        outputs
    }
}

fn quantise(tokens: &[f32], width: usize) -> Quantised {
    let mut rows = Quantised { numbers: Vec::with_capacity(tokens.len()), ..Quantised::default() };
    for token in tokens.chunks(width) {
        let (least, most) = MinMax::new(token).dispatch();
        let least = least.min(0.0);
        // The range is a step short, since the zero point is rounded too.
        let scale = (most.max(0.0) - least).max(f32::EPSILON) / 254.0;
        let steps = scale.recip();
        let zero_point = (-least * steps).ceil() as u8;
        rows.numbers.extend(token.iter().map(|number| low_byte(number * steps).wrapping_add(zero_point)));
        rows.scales.push(scale);
        rows.zero_points.push(zero_point);
    }
    rows
}

/// Rounds by adding so much that no fraction is left. Unlike a cast, that vectorises well.
fn low_byte(number: f32) -> u8 {
    const WITHOUT_FRACTIONS: f32 = 12_582_912.0;
    (number + WITHOUT_FRACTIONS).to_bits() as u8
}
