//! Rules that are checked on a whole value, and not merged into its type.

use serde_json::Value;

use super::source::{At, constants, count, dependencies, distinct, entries, items};
use super::{BYTES_PER_VALUE, Compiler, keyword};
use crate::shape::SchemaError;
use crate::shape::node::{Condition, Count, Field, Kind, NodeId, Object, Others};

/// A keyword that becomes a [`Condition`], by the schema that has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Clause<'a> {
    Not(At<'a>),
    If(At<'a>),
    Dependencies(At<'a>),
    Contains(At<'a>),
    /// The value does not fit the `if`.
    Else(At<'a>),
}

/// The clauses of one schema.
pub(super) fn clauses(schema: &Value) -> Vec<Clause<'_>> {
    let has = |keyword| schema.get(keyword).is_some();
    let mut clauses = Vec::new();
    if has("not") && excluded_by(schema).is_none() && !allows_nothing(schema) {
        clauses.push(Clause::Not(At(schema)));
    }
    if has("if") {
        clauses.push(Clause::If(At(schema)));
    }
    if dependencies(schema).next().is_some() {
        clauses.push(Clause::Dependencies(At(schema)));
    }
    if has("contains") {
        clauses.push(Clause::Contains(At(schema)));
    }
    clauses
}

/// The constants that a `not` rules out, if that is all it does. They are merged into the type.
pub(super) fn excluded_by(schema: &Value) -> Option<&[Value]> {
    let not = &schema["not"];
    let constants = constants(not)?;
    let is_plain = |value: &Value| value.is_string() || value.is_number() || value.is_null();
    (entries(not).count() == 1 && constants.iter().all(is_plain)).then_some(constants)
}

/// Whether it is `false`, or `{"not": {}}`, as zod writes that.
pub(super) fn allows_nothing(schema: &Value) -> bool {
    let is_annotation = |(keyword, _)| keyword::form(keyword).is_none();
    schema == false
        || schema.get("not").is_some_and(|not| not != false && entries(not).all(is_annotation))
}

impl<'a> Compiler<'a> {
    pub(super) fn conditions(&mut self, clause: Clause<'a>) -> Result<Vec<Condition>, SchemaError> {
        let condition = match clause {
            Clause::Not(At(schema)) => Condition::Not(self.node_of(&[&schema["not"]])?),
            Clause::Else(At(schema)) => Condition::Not(self.node_of(&[&schema["if"]])?),
            Clause::If(At(schema)) => {
                let mut node =
                    |keyword| schema.get(keyword).map(|it| self.node_of(&[it])).transpose();
                let (then, otherwise) = (node("then")?, node("else")?);
                if then.is_none() && otherwise.is_none() {
                    return Ok(Vec::new());
                }
                Condition::If { test: self.node_of(&[&schema["if"]])?, then, otherwise }
            }
            Clause::Dependencies(At(schema)) => {
                return dependencies(schema)
                    .map(|(key, rule)| self.dependency(key, rule))
                    .collect();
            }
            Clause::Contains(At(schema)) => {
                let min = count(&schema["minContains"]).unwrap_or(1);
                let count = Count { min, max: count(&schema["maxContains"]) };
                Condition::Contains { item: self.node_of(&[&schema["contains"]])?, count }
            }
        };
        Ok(vec![condition])
    }

    /// `"card": ["expiry"]` is: if `{"card": any}` then `{"expiry": any}`.
    fn dependency(&mut self, key: &str, rule: &'a Value) -> Result<Condition, SchemaError> {
        let then = if rule.is_array() {
            let keys = self.copy(items(rule), Value::as_str)?;
            self.object_with(distinct(keys.into_iter()))?
        } else {
            self.node_of(&[rule])?
        };
        self.spend(key.len() / BYTES_PER_VALUE)?;
        Ok(Condition::If { test: self.object_with([key])?, then: Some(then), otherwise: None })
    }

    /// Any object that has these keys.
    fn object_with<'k>(
        &mut self,
        keys: impl IntoIterator<Item = &'k str>,
    ) -> Result<NodeId, SchemaError> {
        let any = self.node_of(&[])?;
        let fields = keys.into_iter().map(|key| Field::required(key, any)).collect();
        Ok(self.add(Kind::Object(Object::new(fields, Others::Ignored))))
    }
}
