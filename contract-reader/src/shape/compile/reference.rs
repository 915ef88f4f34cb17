//! Where a `$ref` leads within its own document. Nothing is ever fetched.

use std::collections::HashMap;

use serde_json::Value;

use super::source::{At, entries, items};

/// A longer `$id` names nothing, since each `$id` below it would copy it.
const MAX_URI: usize = 2048;

/// The root of a document, or a schema in it that has an `$id`.
struct Resource<'a> {
    uri: String,
    schema: &'a Value,
    anchors: HashMap<&'a str, &'a Value>,
}

/// All that can be referred to in one document.
pub(super) struct References<'a> {
    /// The root is the first.
    resources: Vec<Resource<'a>>,
    by_uri: HashMap<String, usize>,
    /// The resource that each reference stands in, unless that is the root.
    homes: HashMap<At<'a>, usize>,
    /// How many schemas have each dynamic anchor. That of `$recursiveAnchor` has no name.
    dynamic_anchors: HashMap<&'a str, usize>,
    /// The name of each definition.
    pub(super) names: HashMap<At<'a>, &'a str>,
    /// Up to draft 4 it has no `$`.
    id_keyword: &'static str,
}

impl<'a> References<'a> {
    pub(super) fn new(root: &'a Value) -> Self {
        let draft = root["$schema"].as_str().unwrap_or_default();
        let is_old = draft.contains("/draft-03/") || draft.contains("/draft-04/");
        let mut references = Self {
            resources: Vec::new(),
            by_uri: HashMap::new(),
            homes: HashMap::new(),
            dynamic_anchors: HashMap::new(),
            names: HashMap::new(),
            id_keyword: if is_old || draft.is_empty() && root["id"].is_string() {
                "id"
            } else {
                "$id"
            },
        };
        let (uri, _) = split(root[references.id_keyword].as_str().unwrap_or_default());
        references.add(uri.to_owned(), root);
        references.index(root, 0);
        references
    }

    fn add(&mut self, uri: String, schema: &'a Value) -> usize {
        let index = self.resources.len();
        self.by_uri.entry(uri.clone()).or_insert(index);
        self.resources.push(Resource { uri, schema, anchors: HashMap::new() });
        index
    }

    /// Looks under annotations too, since `OpenAPI` keeps its schemas in `components`.
    fn index(&mut self, value: &'a Value, mut home: usize) {
        let (address, id_anchor) = split(value[self.id_keyword].as_str().unwrap_or_default());
        if !address.is_empty()
            && At(value) != At(self.resources[0].schema)
            && let Some(uri) = join(&self.resources[home].uri, address)
        {
            home = self.add(uri, value);
        }
        let dynamic = value["$dynamicAnchor"].as_str();
        let id_anchor = Some(id_anchor).filter(|name| !name.is_empty());
        for anchor in [id_anchor, value["$anchor"].as_str(), dynamic].into_iter().flatten() {
            self.resources[home].anchors.entry(anchor).or_insert(value);
        }
        if dynamic.is_some() || value["$recursiveAnchor"] == true {
            *self.dynamic_anchors.entry(dynamic.unwrap_or_default()).or_default() += 1;
        }
        for (key, member) in entries(value) {
            if home != 0 && key.starts_with('$') {
                self.homes.insert(At(member), home);
            }
            if matches!(key, "$defs" | "definitions" | "schemas") {
                self.names.extend(entries(member).map(|(name, schema)| (At(schema), name)));
            }
            self.index(member, home);
        }
        for item in items(value) {
            self.index(item, home);
        }
    }

    /// What the value of a `$ref` points to.
    pub(super) fn resolve(&self, reference: &'a Value) -> Option<&'a Value> {
        let (address, fragment) = split(reference.as_str()?);
        let fragment = percent_decode(fragment)?;
        let home = &self.resources[self.homes.get(&At(reference)).copied().unwrap_or(0)];
        if address.is_empty() {
            // Generators give every property an `$id`, and still mean the root by `#/definitions/A`.
            return home.find(&fragment).or_else(|| self.resources[0].find(&fragment));
        }
        self.resources[*self.by_uri.get(&join(&home.uri, address)?)?].find(&fragment)
    }

    /// Whether the target of a dynamic reference depends on the way by which it is reached.
    pub(super) fn is_ambiguous(&self, reference: &Value) -> bool {
        let (_, anchor) = split(reference.as_str().unwrap_or_default());
        self.dynamic_anchors.get(anchor).is_some_and(|&count| count > 1)
    }
}

impl<'a> Resource<'a> {
    fn find(&self, fragment: &str) -> Option<&'a Value> {
        self.schema.pointer(fragment).or_else(|| self.anchors.get(fragment).copied())
    }
}

/// A URI's address and its fragment.
fn split(uri: &str) -> (&str, &str) {
    uri.split_once('#').unwrap_or((uri, ""))
}

/// `address` as seen from `base`. From `http://h/a/b`, `c` is `http://h/a/c`, and both `/c` and
/// `../c` are `http://h/c`.
fn join(base: &str, address: &str) -> Option<String> {
    if base.len().max(address.len()) > MAX_URI {
        return None;
    }
    if address.split('/').next().is_some_and(|first| first.contains(':')) {
        return Some(address.to_owned());
    }
    let mut segments: Vec<_> = base.split('/').collect();
    // Those of `http://h` are `http:`, an empty one and `h`.
    let origin = if base.contains("://") { 3 } else { 0 };
    let kept = if address.starts_with('/') { origin } else { origin.max(segments.len() - 1) };
    segments.truncate(kept);
    for segment in address.trim_start_matches('/').split('/') {
        match segment {
            "." => {}
            ".." => segments.truncate(origin.max(segments.len().saturating_sub(1))),
            _ => segments.push(segment),
        }
    }
    Some(segments.join("/"))
}

fn percent_decode(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
