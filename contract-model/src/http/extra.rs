//! The user's own fields in a request's body.

use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use crate::wire::Api;

/// Fields of Chat Completions, and the path to each in Responses.
const MOVED: [(&str, &[&str]); 4] = [
    ("reasoning_effort", &["reasoning", "effort"]),
    ("verbosity", &["text", "verbosity"]),
    ("max_completion_tokens", &["max_output_tokens"]),
    ("max_tokens", &["max_output_tokens"]),
];

/// `body` with the `extra` fields. A user cannot always tell which of `OpenAI`'s two APIs a request
/// will go to, so those of Chat Completions are put where Responses has them.
pub(super) fn add(
    body: Vec<u8>,
    extra: &Map<String, Value>,
    api: Api,
) -> serde_json::Result<Vec<u8>> {
    if extra.is_empty() {
        return Ok(body);
    }
    let (mut body, mut extra) = (body, extra.clone());
    if api == Api::Responses {
        for (name, path) in MOVED {
            let Some(value) = extra.remove(name).filter(|value| !value.is_null()) else { continue };
            let nested = path.iter().rfold(value, |inner, key| json!({ *key: inner }));
            if let Value::Object(moved) = nested {
                body = merge(&body, &moved)?.get().into();
            }
        }
    }
    Ok(merge(&body, &extra)?.get().into())
}

/// The token limit among the `extra` fields, under any format's name for it.
pub(super) fn token_limit(extra: &Map<String, Value>) -> Option<u32> {
    let names = ["max_output_tokens", "max_completion_tokens", "max_tokens"];
    let limit = match names.into_iter().find_map(|name| extra.get(name)?.as_u64()) {
        Some(limit) => limit,
        None => extra.get("generationConfig")?["maxOutputTokens"].as_u64()?,
    };
    u32::try_from(limit).ok()
}

/// Merges `extra` into a JSON object, as JSON Merge Patch does. What it does not touch stays as it
/// was written, so a schema keeps its order.
fn merge(object: &[u8], extra: &Map<String, Value>) -> serde_json::Result<Box<RawValue>> {
    let mut fields: BTreeMap<String, Box<RawValue>> = serde_json::from_slice(object)?;
    for (name, value) in extra {
        let merged = match (fields.remove(name), value) {
            (_, Value::Null) => continue,
            (Some(ours), Value::Object(theirs)) if ours.get().starts_with('{') => {
                merge(ours.get().as_bytes(), theirs)?
            }
            _ => to_raw_value(value)?,
        };
        fields.insert(name.clone(), merged);
    }
    to_raw_value(&fields)
}
