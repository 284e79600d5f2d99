//! An embedding model that is small enough to make on the spot. It knows letters, and a few synonyms.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::*;

const WIDTH: usize = 32;
const POSITIONS: usize = 64;
/// The words of a group get the same direction.
const SYNONYMS: [[&str; 2]; 3] = [["car", "automobile"], ["bill", "invoice"], ["dog", "hound"]];

/// Each token, with the seed of its direction.
fn vocabulary() -> Vec<(String, u64)> {
    let mut tokens = vec![("[UNK]".to_owned(), 0)];
    for letter in ('a'..='z').chain('0'..='9') {
        tokens.extend([(letter.into(), letter.into()), (format!("##{letter}"), letter.into())]);
    }
    for (seed, words) in (1000..).zip(SYNONYMS) {
        tokens.extend(words.map(|word| (word.to_owned(), seed)));
    }
    tokens
}

/// Its one layer adds nothing to a token, so a text is the mean of its tokens.
fn tensors(seed: u64) -> Vec<(String, Vec<usize>, Vec<f32>)> {
    let direction = |(_, token): &(String, u64)| {
        let mut random = fastrand::Rng::with_seed(seed << 32 | token);
        (0..WIDTH).map(move |_| random.f32() - 0.5)
    };
    let words = vocabulary();
    let name = "embeddings.word_embeddings.weight".to_owned();
    let mut tensors = vec![(name, vec![words.len(), WIDTH], words.iter().flat_map(direction).collect())];
    let mut fill = |name: String, shape: &[usize], number: f32| {
        tensors.push((name, shape.to_vec(), vec![number; shape.iter().product()]));
    };
    fill("embeddings.position_embeddings.weight".into(), &[POSITIONS, WIDTH], 0.0);
    fill("embeddings.token_type_embeddings.weight".into(), &[2, WIDTH], 0.0);
    for part in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        fill(format!("{part}.LayerNorm.weight"), &[WIDTH], 1.0);
        fill(format!("{part}.LayerNorm.bias"), &[WIDTH], 0.0);
    }
    let attention =
        ["self.query", "self.key", "self.value", "output.dense"].map(|part| format!("attention.{part}"));
    for part in attention.iter().map(String::as_str).chain(["intermediate.dense", "output.dense"]) {
        fill(format!("encoder.layer.0.{part}.weight"), &[WIDTH, WIDTH], 0.0);
        fill(format!("encoder.layer.0.{part}.bias"), &[WIDTH], 0.0);
    }
    tensors
}

fn safetensors(seed: u64) -> Vec<u8> {
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, shape, numbers) in tensors(seed) {
        let start = data.len();
        data.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        header[name] = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
    }
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}

/// Another seed gives another model.
pub fn make(cliplog: &Cliplog, seed: u64) -> PathBuf {
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_attention_heads": 2, "num_hidden_layers": 1, "layer_norm_eps": 1e-12,
    });
    let pooling = json!({"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true});
    let ids = Value::from_iter(vocabulary().into_iter().zip(0..).map(|((token, _), id)| (token, id)));
    let tokenizer = json!({
        "version": "1.0", "truncation": null, "padding": null, "added_tokens": [], "post_processor": null,
        "decoder": null, "normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": ids,
        },
    });
    let folder = cliplog.folder().join(format!("toy-{seed}"));
    fs::create_dir_all(folder.join("1_Pooling")).unwrap();
    for (file, json) in
        [("config.json", config), ("1_Pooling/config.json", pooling), ("tokenizer.json", tokenizer)]
    {
        fs::write(folder.join(file), format!("{json:#}")).unwrap();
    }
    fs::write(folder.join("model.safetensors"), safetensors(seed)).unwrap();
    folder
}

/// The last word then gives numbers that are not finite.
pub fn spoil_hound(folder: &Path) {
    let path = folder.join("model.safetensors");
    let mut bytes = fs::read(&path).unwrap();
    let header = 8 + u64::from_le_bytes(*bytes.first_chunk().unwrap()) as usize;
    let row = WIDTH * size_of::<f32>();
    bytes[header + (vocabulary().len() - 1) * row..][..row].fill(255);
    fs::write(path, bytes).unwrap();
}

pub fn install(cliplog: &Cliplog, seed: u64) {
    cliplog.run(&["model", "install", make(cliplog, seed).to_str().unwrap()]);
    cliplog.await_vectors();
}
