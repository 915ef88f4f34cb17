//! The user's own fields in a request's body.

use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

/// Merges `extra` into a JSON object, as JSON Merge Patch does. What it does not touch stays as it
/// was written, so a schema keeps its order.
pub(super) fn merge(
    object: &[u8],
    extra: &Map<String, Value>,
) -> serde_json::Result<Box<RawValue>> {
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
