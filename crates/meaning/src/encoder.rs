//! The BERT encoder, on rten's kernels. rten itself runs only ONNX graphs, which makers seldom publish.
//!
//! A text is a matrix with a row for each token. It is run alone, so that no other text can move its vector.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::config::Config;
use crate::error::{Error, Result};
use crate::files::TOKENIZER;
use crate::linear::Linear;
use crate::weights::{Table, Weights};

pub(crate) struct Encoder<'f> {
    config: Config,
    words: Table<'f>,
    positions: Table<'f>,
    token_types: Table<'f>,
    norm: Norm,
    layers: Vec<Layer>,
    gemm: GemmExecutor,
}

struct Layer {
    /// Gives the queries, the keys and the values.
    attention_in: Linear,
    attention_out: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

struct Norm {
    scales: Vec<f32>,
    biases: Vec<f32>,
    epsilon: f32,
}

impl<'f> Encoder<'f> {
    pub fn load(weights: &Weights<'f>, config: Config) -> Result<Self> {
        let table = |name| weights.table(&format!("embeddings.{name}_embeddings.weight"), config.hidden_size);
        let layer = |number| Layer::load(weights, &config, &format!("encoder.layer.{number}"));
        Ok(Self {
            words: table("word")?,
            positions: table("position")?,
            token_types: table("token_type")?,
            norm: Norm::load(weights, &config, "embeddings")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            gemm: GemmExecutor::new(),
            config,
        })
    }

    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    pub fn vocabulary_size(&self) -> usize {
        self.words.row_count()
    }

    pub fn token_limit(&self) -> usize {
        self.positions.row_count().saturating_sub(self.config.first_position())
    }

    /// The vectors of the first `wanted` tokens, one after another. `ids` must not be empty.
    pub fn encode(&self, ids: &[u32], wanted: usize) -> Result<Vec<f32>> {
        let mut tokens = self.look_up(ids).ok_or(Error::unusable(TOKENIZER, "it is of another model"))?;
        for (number, layer) in (1..).zip(&self.layers) {
            let mut attended = self.attend(&layer.attention_in.apply(&tokens));
            if number == self.layers.len() {
                attended.truncate(wanted * self.width());
                tokens.truncate(attended.len());
            }
            layer.attention_norm.add(&mut tokens, &layer.attention_out.apply(&attended));
            let mut wide = layer.widen.apply(&tokens);
            Gelu {}.map_mut(&mut wide);
            layer.norm.add(&mut tokens, &layer.narrow.apply(&wide));
        }
        Ok(tokens)
    }

    fn look_up(&self, ids: &[u32]) -> Option<Vec<f32>> {
        let token_type = self.token_types.row(0)?;
        let mut tokens = Vec::new();
        for (position, &id) in (self.config.first_position()..).zip(ids) {
            let mut token = self.words.row(id as usize)?;
            add(&mut token, &token_type);
            self.norm.add(&mut token, &self.positions.row(position)?);
            tokens.append(&mut token);
        }
        Some(tokens)
    }

    fn attend(&self, projected: &[f32]) -> Vec<f32> {
        let width = self.width();
        let heads = self.config.num_attention_heads;
        let head_width = width / heads;
        let count = projected.len() / (3 * width);
        let projected = NdTensorView::from_data([count, 3, heads, head_width], projected);
        let mut attended = vec![0.0; count * width];
        for head in 0..heads {
            let [queries, keys, values] = [0, 1, 2].map(|part| projected.slice((.., part, head, ..)));
            let mut weights = self.multiply(queries, keys.transposed(), (head_width as f32).sqrt().recip());
            for row in weights.chunks_mut(count) {
                Softmax::new_mut(row).dispatch();
            }
            let mixed = self.multiply(NdTensorView::from_data([count, count], &weights[..]), values, 1.0);
            for (token, mixed) in attended.chunks_mut(width).zip(mixed.chunks(head_width)) {
                token[head * head_width..][..head_width].copy_from_slice(mixed);
            }
        }
        attended
    }

    fn multiply(&self, left: Matrix, right: Matrix, alpha: f32) -> Vec<f32> {
        let mut product = vec![0.0; left.size(0) * right.size(1)];
        let options = GemmOptions { alpha, ..GemmOptions::default() };
        self.gemm
            .gemm(&mut product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
            .expect("the sizes agree");
        product
    }
}

impl Layer {
    fn load(weights: &Weights, config: &Config, layer: &str) -> Result<Self> {
        let width = config.hidden_size;
        let wide = config.intermediate_size;
        let linear = |names: &[&str], inputs, outputs| {
            let names = Vec::from_iter(names.iter().map(|name| format!("{layer}.{name}")));
            Linear::load(weights, &names, inputs, outputs)
        };
        let projections = ["attention.self.query", "attention.self.key", "attention.self.value"];
        Ok(Self {
            attention_in: linear(&projections, width, width)?,
            attention_out: linear(&["attention.output.dense"], width, width)?,
            attention_norm: Norm::load(weights, config, &format!("{layer}.attention.output"))?,
            widen: linear(&["intermediate.dense"], width, wide)?,
            narrow: linear(&["output.dense"], wide, width)?,
            norm: Norm::load(weights, config, &format!("{layer}.output"))?,
        })
    }
}

impl Norm {
    fn load(weights: &Weights, config: &Config, part: &str) -> Result<Self> {
        let numbers = |name| weights.numbers(&format!("{part}.LayerNorm.{name}"), 1, config.hidden_size);
        Ok(Self { scales: numbers("weight")?, biases: numbers("bias")?, epsilon: config.layer_norm_eps })
    }

    /// Adds `change` to the tokens, and normalises each.
    fn add(&self, tokens: &mut [f32], change: &[f32]) {
        add(tokens, change);
        let width = self.scales.len();
        for token in tokens.chunks_mut(width) {
            let mean = Sum::new(token).dispatch() / width as f32;
            let variance = SumSquareSub::new(token, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scales),
                bias: 0.0,
                element_bias: Some(&self.biases),
            };
            Normalize::new_mut(token, options).dispatch();
        }
    }
}

pub(crate) fn add(sums: &mut [f32], numbers: &[f32]) {
    for (sum, number) in sums.iter_mut().zip(numbers) {
        *sum += number;
    }
}
