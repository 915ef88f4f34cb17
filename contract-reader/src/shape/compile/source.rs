//! The schemas as they were written: every keyword checked, and every `$ref` resolved.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::ptr;

use serde_json::Value;

use super::pattern::Patterns;
use super::types::Types;
use super::{MAX_NESTING, Origin, format};
use crate::shape::SchemaError;

/// Keywords that describe, and rule nothing out. So does any that starts with `x-`.
const ANNOTATIONS: &str = "$anchor $comment $id $schema contentEncoding contentMediaType default \
    deprecated description discriminator enumDescriptions enumNames example examples externalDocs \
    markdownDescription propertyOrdering readOnly title writeOnly";
const UNENFORCED: &str = "$dynamicAnchor $dynamicRef $recursiveAnchor $recursiveRef contains \
    contentSchema dependencies dependentRequired dependentSchemas else if maxContains minContains \
    then unevaluatedItems";

/// A value in the schema, which equals only itself.
#[derive(Clone, Copy)]
pub(super) struct At<'a>(pub(super) &'a Value);

impl PartialEq for At<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for At<'_> {}

impl Hash for At<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.0, state);
    }
}

#[derive(Default)]
pub(super) struct Source<'a> {
    pub(super) roots: Vec<&'a Value>,
    pub(super) patterns: Patterns<'a>,
    /// The name of each definition.
    pub(super) names: HashMap<At<'a>, &'a str>,
    origins: HashMap<At<'a>, Origin>,
    /// Each schema whose `$ref` is yet to be resolved, in the order written.
    referrers: Vec<&'a Value>,
    targets: HashMap<At<'a>, &'a Value>,
}

impl<'a> Source<'a> {
    /// Adds a document. After this, each of its keywords is known to hold a value of the right form.
    pub(super) fn add(&mut self, root: &'a Value, origin: Origin) -> Result<(), SchemaError> {
        self.roots.push(root);
        self.check_schema(root, origin, false)?;
        let referrers = std::mem::take(&mut self.referrers);
        for &referrer in &referrers {
            let reference = &referrer["$ref"];
            let target = reference.as_str().and_then(|uri| root.pointer(&fragment(uri)?));
            let target = target.filter(|&target| self.origins.contains_key(&At(target)));
            let problem = "must point to a schema in this document, as `#/$defs/Name` does; \
                nothing is ever fetched";
            let target = target.ok_or_else(|| self.error(reference, problem))?;
            self.targets.insert(At(referrer), target);
        }
        let mut heights = HashMap::new();
        for referrer in referrers {
            if self.height(referrer, MAX_NESTING, &mut heights).is_none() {
                let problem = format!(
                    "leads in a circle, or over {MAX_NESTING} steps, with no object or array between"
                );
                return Err(self.error(&referrer["$ref"], &problem));
            }
        }
        Ok(())
    }

    pub(super) fn is_root(&self, schema: &Value) -> bool {
        self.roots.iter().any(|&root| ptr::eq(root, schema))
    }

    /// That of the document which holds `schema`.
    pub(super) fn origin(&self, schema: &'a Value) -> Origin {
        self.origins.get(&At(schema)).copied().unwrap_or(Origin::RunTime)
    }

    /// Those of `schemas` that are in a document of this origin.
    pub(super) fn written_in(
        &self,
        origin: Origin,
        schemas: &[&'a Value],
    ) -> impl Iterator<Item = &'a Value> + Clone {
        schemas.iter().copied().filter(move |schema| self.origin(schema) == origin)
    }

    /// Where the `$ref` of `schema` leads.
    pub(super) fn target(&self, schema: &'a Value) -> Option<&'a Value> {
        self.targets.get(&At(schema)).copied()
    }

    /// The schemas that apply to the same value as `schema` does.
    pub(super) fn applied(&self, schema: &'a Value) -> impl Iterator<Item = &'a Value> + use<'a> {
        let listed = ["allOf", "anyOf", "oneOf"].map(|keyword| items(&schema[keyword]));
        self.target(schema).into_iter().chain(listed.into_iter().flatten())
    }

    /// An error about `value`, which is a part of the schema.
    pub(super) fn error(&self, value: &Value, problem: &str) -> SchemaError {
        let mut path = self.roots.iter().find_map(|root| path_to(root, value)).unwrap_or_default();
        let Some(keyword) = path.pop() else { return SchemaError::whole(problem) };
        let place = pointer(&path);
        let (keyword, place) = (keyword.escape_debug(), place.escape_debug());
        SchemaError(format!("in the schema, `{keyword}` at `#{place}` {problem}"))
    }

    /// The length of the longest chain of applied schemas, if it is at most `room`.
    fn height(
        &self,
        schema: &'a Value,
        room: usize,
        known: &mut HashMap<At<'a>, usize>,
    ) -> Option<usize> {
        if let Some(&height) = known.get(&At(schema)) {
            return (height <= room).then_some(height);
        }
        let mut height = 0;
        for next in self.applied(schema) {
            height = height.max(1 + self.height(next, room.checked_sub(1)?, known)?);
        }
        known.insert(At(schema), height);
        Some(height)
    }

    /// `rebased` says that an `$id` above has changed what `#` means.
    fn check_schema(
        &mut self,
        schema: &'a Value,
        origin: Origin,
        rebased: bool,
    ) -> Result<(), SchemaError> {
        self.origins.insert(At(schema), origin);
        let keywords = match schema {
            Value::Object(keywords) => keywords,
            Value::Bool(_) => return Ok(()),
            _ => return Err(self.error(schema, "must be a schema: an object or a boolean")),
        };
        let has_base = schema["$id"].as_str().is_some_and(|id| !id.starts_with('#'));
        let rebased = rebased || (has_base && !self.is_root(schema));
        for (keyword, value) in keywords {
            if keyword == "$ref" {
                if rebased {
                    return Err(self.error(value, "cannot be resolved below a nested `$id`"));
                }
                self.referrers.push(schema);
            }
            let inner = self.check_keyword(keyword, value, origin);
            for inner in inner.map_err(|problem| self.error(value, &problem))? {
                self.check_schema(inner, origin, rebased)?;
            }
        }
        Ok(())
    }

    /// Gives the schemas that the keyword holds.
    fn check_keyword(
        &mut self,
        keyword: &str,
        value: &'a Value,
        origin: Origin,
    ) -> Result<Vec<&'a Value>, String> {
        let must_be =
            |holds: bool, form: &str| holds.then(Vec::new).ok_or_else(|| format!("must be {form}"));
        let among = |words: &str| words.split(' ').any(|word| word == keyword);
        match keyword {
            "properties" | "patternProperties" | "$defs" | "definitions" => {
                must_be(value.is_object(), "an object of schemas")?;
                for (name, schema) in entries(value) {
                    if keyword == "patternProperties" {
                        self.patterns.add(name)?;
                    } else if keyword != "properties" {
                        self.names.insert(At(schema), name);
                    }
                }
                Ok(entries(value).map(|(_, schema)| schema).collect())
            }
            "items" if value.is_array() => Ok(items(value).iter().collect()),
            "allOf" | "anyOf" | "oneOf" | "prefixItems" => {
                must_be(!items(value).is_empty(), "an array of one or more schemas")?;
                Ok(items(value).iter().collect())
            }
            "items"
            | "additionalItems"
            | "additionalProperties"
            | "unevaluatedProperties"
            | "propertyNames" => Ok(vec![value]),
            "type" => {
                must_be(Types::parse(value).is_some(), "a JSON type's name, or an array of them")
            }
            "required" => must_be(
                value.is_array() && items(value).iter().all(Value::is_string),
                "an array of names",
            ),
            "enum" => must_be(value.is_array(), "an array"),
            "$ref" => must_be(value.is_string(), "a string"),
            "minimum" | "maximum" => must_be(value.is_number(), "a number"),
            "exclusiveMinimum" | "exclusiveMaximum" => {
                must_be(value.is_number() || value.is_boolean(), "a number")
            }
            "multipleOf" => must_be(value.as_f64().is_some_and(|n| n > 0.0), "a positive number"),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" => must_be(count(value).is_some(), "a whole number, 0 or more"),
            "uniqueItems" | "nullable" => must_be(value.is_boolean(), "true or false"),
            "pattern" => {
                self.patterns.add(value.as_str().ok_or("must be a string")?).map(|()| Vec::new())
            }
            "format" => {
                let name = value.as_str().ok_or("must be a string")?;
                let known = format::numeric_range(name).is_some()
                    || format::string_check(name, origin).is_some();
                known.then(Vec::new).ok_or_else(|| format!("is {value}, which cannot be enforced"))
            }
            "not" => must_be(
                constants(value).is_some_and(|constants| {
                    entries(value).count() == 1
                        && constants.iter().all(|c| c.is_string() || c.is_number() || c.is_null())
                }),
                "a lone `const` or `enum` of strings, numbers or null; no other can be enforced",
            ),
            "const" => Ok(Vec::new()),
            _ if keyword.starts_with("x-") || among(ANNOTATIONS) => Ok(Vec::new()),
            _ if among(UNENFORCED) => Err("cannot be enforced; use a `post` check instead".into()),
            _ => Err("is not a keyword; correct it, or start it with `x-` if it is a note".into()),
        }
    }
}

/// An array's items, or none.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An object's entries, or none.
pub(super) fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// What a schema's `const`, or else its `enum`, allows.
pub(super) fn constants(schema: &Value) -> Option<&[Value]> {
    schema.get("const").map(std::slice::from_ref).or_else(|| schema.get("enum").map(items))
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it saturates")]
pub(super) fn count(value: &Value) -> Option<usize> {
    value.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as usize)
}

pub(super) fn distinct<'a>(texts: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::new();
    texts.filter(move |&text| seen.insert(text))
}

pub(super) fn pointer(path: &[String]) -> String {
    path.iter().flat_map(|key| ["/".into(), crate::pointer::escape(key)]).collect()
}

/// The JSON Pointer in a URI that is only a fragment.
fn fragment(uri: &str) -> Option<String> {
    let mut pieces = uri.strip_prefix('#')?.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

/// Places are looked for only when there is an error to report.
fn path_to(from: &Value, goal: &Value) -> Option<Vec<String>> {
    if ptr::eq(from, goal) {
        return Some(Vec::new());
    }
    let through =
        |key: &dyn ToString, value| Some([vec![key.to_string()], path_to(value, goal)?].concat());
    entries(from)
        .find_map(|(key, value)| through(&key, value))
        .or_else(|| items(from).iter().enumerate().find_map(|(i, item)| through(&i, item)))
}
