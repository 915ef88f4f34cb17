//! A shape's JSON Schema, adapted to steer a model.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Value, json};

/// Keywords that narrow a value without changing its structure.
const REFINEMENTS: [&str; 13] = [
    "pattern",
    "format",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];

/// Schemas to try, strictest first: all of it, its structure alone, and any JSON.
pub(super) fn candidates(schema: &Value) -> [Value; 3] {
    let subschemas = subschemas(schema);
    let mut strict = schema.clone();
    for (pointer, combined) in &subschemas {
        // Left open, an object lets a model that has run out of fields invent more.
        if let Some(Value::Object(keywords)) = strict.pointer_mut(pointer)
            && !combined
            && lists_all_fields(keywords)
        {
            keywords.entry("additionalProperties").or_insert(false.into());
        }
    }
    let mut structure = strict.clone();
    for pointer in subschemas.keys() {
        if let Some(Value::Object(keywords)) = structure.pointer_mut(pointer) {
            keywords.retain(|keyword, _| !REFINEMENTS.contains(&keyword.as_str()));
        }
    }
    [strict, structure, json!({})]
}

fn lists_all_fields(keywords: &Map<String, Value>) -> bool {
    let Some(Value::Object(fields)) = keywords.get("properties") else { return false };
    let mut required = keywords.get("required").and_then(Value::as_array).into_iter().flatten();
    required.all(|name| name.as_str().is_some_and(|name| fields.contains_key(name)))
        && !keywords.contains_key("minProperties")
}

/// The pointer of each subschema, and whether it is ever combined with another to describe one
/// object, as flattened fields and an enum's tag are. Such a schema lists only some of the fields.
fn subschemas(root: &Value) -> BTreeMap<String, bool> {
    let mut found = BTreeMap::new();
    let mut seen = HashSet::new();
    let mut pending = vec![(String::new(), false)];
    while let Some((pointer, inherited)) = pending.pop() {
        let Some(schema) = root.pointer(&pointer) else { continue };
        if !seen.insert((pointer.clone(), inherited)) {
            continue;
        }
        let has = |keyword: &&str| schema.get(keyword).is_some();
        let sources = ["properties", "$ref", "anyOf", "oneOf"].into_iter().filter(has).count()
            + schema["allOf"].as_array().map_or(0, Vec::len);
        let combined = inherited || sources > 1;

        let target = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
        pending.extend(target.map(|target| (target.to_owned(), combined)));
        for keyword in ["allOf", "anyOf", "oneOf"] {
            pending.extend(members(schema, &pointer, keyword).map(|branch| (branch, combined)));
        }
        for keyword in ["properties", "patternProperties", "prefixItems"] {
            pending.extend(members(schema, &pointer, keyword).map(|child| (child, false)));
        }
        for keyword in ["items", "additionalProperties"] {
            pending.push((format!("{pointer}/{keyword}"), false));
        }
        *found.entry(pointer).or_default() |= combined;
    }
    found
}

/// The pointers of the schemas that `keyword` lists, by name or by position.
fn members(schema: &Value, pointer: &str, keyword: &str) -> impl Iterator<Item = String> {
    let names = schema[keyword].as_object().into_iter().flat_map(Map::keys);
    let names = names.map(|name| name.replace('~', "~0").replace('/', "~1"));
    let positions = (0..schema[keyword].as_array().map_or(0, Vec::len)).map(|at| at.to_string());
    names.chain(positions).map(move |member| format!("{pointer}/{keyword}/{member}"))
}
