//! What a model's two config files say about it.

use cliplog_protocol::embedding::DIMENSION_LIMIT;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::files::{CONFIG, POOLING, without_bom};

/// The encoder's sizes, under the names that `config.json` has for them.
#[derive(Deserialize)]
pub(crate) struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f32,
    hidden_act: String,
    model_type: String,
    #[serde(default)]
    pad_token_id: usize,
}

/// How the tokens' vectors become the text's.
#[derive(Clone, Copy)]
pub(crate) enum Pooling {
    FirstToken,
    Mean,
}

/// Read first, since a model of another type lacks the other fields.
#[derive(Deserialize)]
struct ModelType {
    model_type: String,
}

#[derive(Deserialize)]
struct PoolingModes {
    pooling_mode_cls_token: bool,
    pooling_mode_mean_tokens: bool,
}

fn parse<T: DeserializeOwned>(file: &'static str, json: &[u8]) -> Result<T> {
    serde_json::from_slice(without_bom(json)).map_err(|error| Error::unusable(file, error))
}

impl Config {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let ModelType { model_type } = parse(CONFIG, json)?;
        if !["bert", "roberta", "xlm-roberta"].contains(&&*model_type) {
            let problem = format!("its model_type is {model_type:?}, and not bert, roberta or xlm-roberta");
            return Err(Error::unusable(CONFIG, problem));
        }
        let config: Self = parse(CONFIG, json)?;
        if config.hidden_act != "gelu" {
            return Err(Error::unusable(CONFIG, "its hidden_act is not gelu"));
        }
        let has_fitting_width = (1..=DIMENSION_LIMIT).contains(&config.hidden_size);
        let has_whole_heads = config.hidden_size.is_multiple_of(config.num_attention_heads);
        if !has_fitting_width || !has_whole_heads || config.intermediate_size == 0 {
            let problem =
                format!("its hidden_size must be at most {DIMENSION_LIMIT}, and fit its other sizes");
            return Err(Error::unusable(CONFIG, problem));
        }
        Ok(config)
    }

    /// RoBERTa numbers positions from after its padding token.
    pub fn first_position(&self) -> usize {
        if self.model_type == "bert" { 0 } else { self.pad_token_id.saturating_add(1) }
    }
}

impl Pooling {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let modes: PoolingModes = parse(POOLING, json)?;
        match (modes.pooling_mode_cls_token, modes.pooling_mode_mean_tokens) {
            (true, false) => Ok(Self::FirstToken),
            (false, true) => Ok(Self::Mean),
            _ => Err(Error::unusable(POOLING, "it must pool by either the first token or the mean")),
        }
    }
}
