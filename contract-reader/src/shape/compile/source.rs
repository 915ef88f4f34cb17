//! The schemas as they were written: every keyword checked, and every `$ref` resolved.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::ptr;

use serde_json::Value;

use super::keyword::{self, DEPENDENCIES, KeywordForm};
use super::pattern::Patterns;
use super::reference::References;
use super::{MAX_NESTING, Origin};
use crate::shape::SchemaError;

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
    /// The name of each definition that is referred to.
    pub(super) names: HashMap<At<'a>, &'a str>,
    origins: HashMap<At<'a>, Origin>,
    /// Each reference that is yet to be resolved: its schema, and its keyword.
    unresolved: Vec<(&'a Value, &'a str)>,
    targets: HashMap<At<'a>, Vec<&'a Value>>,
}

impl<'a> Source<'a> {
    /// Adds a document. After this, each keyword that an answer could meet is known to hold a value
    /// of the right form. A definition that nothing refers to is not looked at.
    pub(super) fn add(&mut self, root: &'a Value, origin: Origin) -> Result<(), SchemaError> {
        self.roots.push(root);
        self.check_schema(root, origin)?;
        let references = References::new(root);
        let mut resolved = Vec::new();
        while let Some((referrer, keyword)) = self.unresolved.pop() {
            let reference = &referrer[keyword];
            if keyword != "$ref" && references.is_ambiguous(reference) {
                return Err(self.error(reference, "has several anchors, and cannot be enforced"));
            }
            let Some(target) = references.resolve(reference) else {
                let problem = "must point to a schema in this document, as `#/$defs/Name` does; \
                    nothing is ever fetched";
                return Err(self.error(reference, problem));
            };
            self.check_schema(target, origin)?;
            self.targets.entry(At(referrer)).or_default().push(target);
            self.names.extend(references.names.get_key_value(&At(target)));
            resolved.push((referrer, reference));
        }
        let mut heights = HashMap::new();
        for (referrer, reference) in resolved {
            if self.height(referrer, MAX_NESTING, &mut heights).is_none() {
                let problem = format!(
                    "leads in a circle, or over {MAX_NESTING} steps, with no object or array between"
                );
                return Err(self.error(reference, &problem));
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

    /// The schemas that a value must fit if it is to fit `schema`: those of `$ref` and `allOf`.
    pub(super) fn included(&self, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
        let targets = self.targets.get(&At(schema)).into_iter().flatten();
        targets.copied().chain(items(&schema["allOf"]))
    }

    /// All the schemas that are applied to the same value as `schema` is.
    pub(super) fn applied(&self, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
        let listed = ["anyOf", "oneOf"].into_iter().flat_map(|keyword| items(&schema[keyword]));
        let single = ["not", "if", "then", "else"].into_iter().filter_map(|key| schema.get(key));
        let dependent = dependencies(schema).map(|(_, it)| it).filter(|it| !it.is_array());
        self.included(schema).chain(listed).chain(single).chain(dependent)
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

    fn check_schema(&mut self, schema: &'a Value, origin: Origin) -> Result<(), SchemaError> {
        if self.origins.insert(At(schema), origin).is_some() {
            return Ok(());
        }
        if !KeywordForm::Schema.takes(schema) {
            return Err(
                self.error(schema, &format!("must be {}", KeywordForm::Schema.description()))
            );
        }
        for (keyword, value) in entries(schema) {
            let inner = self.check_keyword(schema, keyword);
            for inner in inner.map_err(|problem| self.error(value, &problem))? {
                self.check_schema(inner, origin)?;
            }
        }
        Ok(())
    }

    /// Gives the schemas that the keyword holds.
    fn check_keyword(
        &mut self,
        schema: &'a Value,
        keyword: &'a str,
    ) -> Result<Vec<&'a Value>, String> {
        let value = &schema[keyword];
        let Some(form) = keyword::form(keyword) else {
            return keyword::objection(keyword, schema).map_or(Ok(Vec::new()), Err);
        };
        if !form.takes(value) {
            return Err(format!("must be {}", form.description()));
        }
        match form {
            KeywordForm::Reference => self.unresolved.push((schema, keyword)),
            KeywordForm::Pattern => self.patterns.add(value.as_str().unwrap_or_default())?,
            KeywordForm::SchemaByPattern => {
                entries(value).try_for_each(|(pattern, _)| self.patterns.add(pattern))?;
            }
            _ => {}
        }
        Ok(form.schemas(value))
    }
}

/// Each key that brings a rule with it, and that rule: an array of other keys, or a schema.
pub(super) fn dependencies(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    DEPENDENCIES.into_iter().flat_map(|keyword| entries(&schema[keyword]))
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
