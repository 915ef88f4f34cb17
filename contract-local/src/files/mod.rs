//! The files of a model's folder, as the `transformers` library saves them.

mod config;
mod template;
pub(crate) mod weights;

use std::io::ErrorKind;
use std::path::Path;

use serde::de::DeserializeOwned;

pub(crate) use config::{Config, RopeScaling, end_tokens};
pub(crate) use template::{ChatTemplate, Message};

use crate::error::{AtPath, LoadError};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const GENERATION_CONFIG: &str = "generation_config.json";
pub(crate) const CHAT_TEMPLATE: &str = "chat_template.jinja";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const WEIGHTS_INDEX: &str = "model.safetensors.index.json";

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, LoadError> {
    serde_json::from_slice(&std::fs::read(path).at(path)?).at(path)
}

/// The text of a file that a model need not have.
fn read_optional(path: &Path) -> Result<Option<String>, LoadError> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).at(path),
    }
}

/// Whether `name`, as one segment of a path or a URL, means itself on every platform.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let edge = |c: char| c.is_ascii_alphanumeric() || c == '_';
    name.starts_with(edge)
        && name.ends_with(edge)
        && name.chars().all(|c| edge(c) || c == '-' || c == '.')
}
