//! The network's dimensions, and the tokens that end a reply.

use std::num::NonZeroUsize;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::{CONFIG, GENERATION_CONFIG, read_json, read_optional};
use crate::error::{AtPath, LoadError};

/// Values of `model_type`. Qwen2 is Llama with biases, which the weights themselves reveal.
const ARCHITECTURES: [&str; 2] = ["llama", "qwen2"];

/// `config.json`, of a model that this crate can run.
#[derive(Deserialize)]
pub(crate) struct Config {
    pub(crate) vocab_size: usize,
    pub(crate) hidden_size: usize,
    pub(crate) intermediate_size: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) max_position_embeddings: usize,
    pub(crate) rms_norm_eps: f64,
    #[serde(default)]
    pub(crate) tie_word_embeddings: bool,
    num_attention_heads: NonZeroUsize,
    num_key_value_heads: Option<NonZeroUsize>,
    head_dim: Option<usize>,
    rope_theta: Option<f64>,
    #[serde(skip)]
    pub(crate) rope_scaling: Option<RopeScaling>,
}

/// How Llama 3 stretches its slow rotations to reach a longer context.
#[derive(Deserialize)]
pub(crate) struct RopeScaling {
    pub(crate) factor: f64,
    pub(crate) low_freq_factor: f64,
    pub(crate) high_freq_factor: f64,
    pub(crate) original_max_position_embeddings: f64,
}

impl Config {
    pub(crate) fn read(folder: &Path) -> Result<Self, LoadError> {
        let path = folder.join(CONFIG);
        let json: Value = read_json(&path)?;
        check_supported(&json).map_err(LoadError::Unsupported)?;
        let mut config = Self::deserialize(&json).at(&path)?;

        // Version 5 of `transformers` gathers the rotary settings under one key.
        let rope = json.get("rope_parameters").unwrap_or(&json["rope_scaling"]);
        config.rope_theta = rope["rope_theta"].as_f64().or(config.rope_theta);
        config.rope_scaling = match rope["rope_type"].as_str().or(rope["type"].as_str()) {
            None | Some("default") => None,
            Some("llama3") => Some(RopeScaling::deserialize(rope).at(&path)?),
            Some(other) => {
                return Err(LoadError::Unsupported(format!("it uses `{other}` RoPE scaling")));
            }
        };
        Ok(config)
    }

    pub(crate) fn heads(&self) -> usize {
        self.num_attention_heads.get()
    }

    pub(crate) fn key_value_heads(&self) -> usize {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads).get()
    }

    pub(crate) fn head_size(&self) -> usize {
        self.head_dim.unwrap_or(self.hidden_size / self.num_attention_heads)
    }

    pub(crate) fn rope_theta(&self) -> f64 {
        self.rope_theta.unwrap_or(10_000.0)
    }
}

fn check_supported(config: &Value) -> Result<(), String> {
    let architecture = config["model_type"].as_str().unwrap_or("not stated");
    let activation = config["hidden_act"].as_str().unwrap_or("silu");
    if !ARCHITECTURES.contains(&architecture) {
        let known = ARCHITECTURES.join("` and `");
        Err(format!("its architecture is `{architecture}`, and only `{known}` can be run"))
    } else if activation != "silu" {
        Err(format!("its activation is `{activation}`, not `silu`"))
    } else if !config["quantization_config"].is_null() {
        Err("its weights are quantized".into())
    } else if config["use_sliding_window"] == true {
        Err("it uses sliding-window attention".into())
    } else {
        Ok(())
    }
}

/// The ids that either configuration file lists as `eos_token_id`, alone or in an array.
pub(crate) fn end_tokens(folder: &Path) -> Result<Vec<u32>, LoadError> {
    let mut tokens = Vec::new();
    for file in [GENERATION_CONFIG, CONFIG] {
        let path = folder.join(file);
        let Some(text) = read_optional(&path)? else { continue };
        let json: Value = serde_json::from_str(&text).at(&path)?;
        let ids = &json["eos_token_id"];
        let ids = ids.as_array().map_or(std::slice::from_ref(ids), Vec::as_slice);
        tokens.extend(ids.iter().filter_map(|id| u32::deserialize(id).ok()));
    }
    Ok(tokens)
}
