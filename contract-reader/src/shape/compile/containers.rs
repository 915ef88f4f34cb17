//! Merges the constraints on arrays and objects.

use std::collections::HashSet;

use serde_json::Value;

use super::conditions::allows_nothing;
use super::scalars::counted;
use super::source::{At, distinct, entries, items};
use super::{BYTES_PER_VALUE, Compiler, Origin, Part};
use crate::shape::SchemaError;
use crate::shape::node::{Field, List, Object, Others};

/// The keys that one lookup of an object's schemas is about.
#[derive(Clone, Copy)]
enum Keys<'a> {
    Named(&'a str),
    Matching(&'a str),
    Other,
}

/// What one schema says of the items of an array.
struct Layout<'a> {
    schema: &'a Value,
    prefix: &'a [Value],
    rest: Option<&'a Value>,
    /// The index from which `rest` applies.
    rest_from: usize,
}

impl<'a> Layout<'a> {
    fn item(&self, index: usize) -> Option<&'a Value> {
        if index < self.rest_from { self.prefix.get(index) } else { self.rest }
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn list(&mut self, rules: &[&'a Value]) -> Result<List, SchemaError> {
        let mut layouts = Vec::new();
        for &schema in rules {
            let layout = |prefix: &'a [Value], rest| Layout {
                schema,
                prefix,
                rest,
                rest_from: prefix.len(),
            };
            let listed = items(&schema["prefixItems"]);
            match schema.get("items") {
                // A tuple, as draft 7 writes it.
                Some(Value::Array(tuple)) => {
                    layouts.extend([
                        layout(listed, None),
                        layout(tuple, schema.get("additionalItems")),
                    ]);
                }
                rest => layouts.push(layout(listed, rest)),
            }
        }
        // Inner schemas come later, and what they evaluate counts for those around them.
        for &schema in rules.iter().rev() {
            let Some(unevaluated) = schema.get("unevaluatedItems") else { continue };
            self.spend(layouts.len())?;
            let scope = self.scope(schema)?;
            let inner = layouts.iter().filter(|layout| scope.contains(&At(layout.schema)));
            if inner.clone().all(|layout| layout.rest.is_none()) {
                let rest_from = inner.map(|layout| layout.prefix.len()).max().unwrap_or(0);
                layouts.push(Layout { schema, prefix: &[], rest: Some(unevaluated), rest_from });
            }
        }
        let at = |index| layouts.iter().filter_map(|layout| layout.item(index)).collect::<Vec<_>>();
        let fixed = layouts.iter().map(|layout| layout.prefix.len()).max().unwrap_or(0);
        self.spend(fixed * layouts.len())?;
        let mut length = counted(rules, "minItems", "maxItems");
        if at(fixed).iter().any(|schema| allows_nothing(schema)) {
            length.max = Some(length.max.map_or(fixed, |max| max.min(fixed)));
        }
        Ok(List {
            prefix: (0..fixed).map(|i| self.node_of(&at(i))).collect::<Result<_, _>>()?,
            rest: self.node_of(&at(fixed))?,
            length,
            unique: rules.iter().any(|schema| schema["uniqueItems"] == true),
        })
    }

    pub(super) fn object(&mut self, rules: &[&'a Value]) -> Result<Object, SchemaError> {
        let keys =
            |keyword| rules.iter().flat_map(move |s| entries(&s[keyword])).map(|(key, _)| key);
        let required =
            || rules.iter().flat_map(|s| items(&s["required"])).filter_map(Value::as_str);
        let is_required: HashSet<_> = required().collect();

        let mut fields = Vec::new();
        for name in distinct(keys("properties").chain(required())) {
            let schemas = self.schemas_for(rules, Keys::Named(name))?;
            // Up to draft 3, a property says for itself that it is required.
            let says_so = rules.iter().any(|schema| schema["properties"][name]["required"] == true);
            fields.push(self.field(name, &schemas, says_so || is_required.contains(name))?);
        }
        let schemas = self.schemas_for(rules, Keys::Other)?;
        let is_struct = |origin| {
            let mut rules = self.source.written_in(origin, rules);
            rules.any(|schema| entries(&schema["properties"]).next().is_some())
        };
        // A Rust map of `Value`s, like a `Value`, asks for no more than a run-time schema lists.
        let says_nothing =
            |&schema: &&'a Value| schema == true && self.source.origin(schema) == Origin::Derived;
        let ignores_others = if is_struct(Origin::Derived) {
            schemas.is_empty()
        } else {
            is_struct(Origin::RunTime) && schemas.iter().all(says_nothing)
        };
        let others = if schemas.iter().any(|schema| allows_nothing(schema)) {
            Others::Denied
        } else if ignores_others {
            Others::Ignored
        } else {
            Others::Hold(self.node_of(&schemas)?)
        };

        let mut object = Object::new(fields, others);
        for source in distinct(keys("patternProperties")) {
            let schemas = self.schemas_for(rules, Keys::Matching(source))?;
            let node = self.node_of(&schemas)?;
            object.patterned.extend(self.source.patterns.get(source).map(|p| (p.clone(), node)));
        }
        let names: Vec<_> = rules.iter().filter_map(|schema| schema.get("propertyNames")).collect();
        if !names.is_empty() {
            object.keys = Some(self.node_of(&names)?);
        }
        object.size = counted(rules, "minProperties", "maxProperties");
        Ok(object)
    }

    fn field(
        &mut self,
        name: &str,
        schemas: &[&'a Value],
        required: bool,
    ) -> Result<Field, SchemaError> {
        // The docs go to the field, so that fields of one type share its node.
        let mut parts = self.parts_of(schemas);
        let own: HashSet<_> = schemas.iter().map(|&schema| Part::Label(At(schema))).collect();
        parts.list.retain(|part| !own.contains(part));
        let default = schemas.iter().find_map(|schema| schema.get("default"));
        let source = self.source;
        let is_derived = |&schema: &&'a Value| source.origin(schema) == Origin::Derived;
        Ok(Field {
            name: name.to_owned(),
            node: self.intern(parts)?,
            required,
            may_be_flattened: !required && default.is_none() && schemas.iter().any(is_derived),
            doc: self.doc(schemas, name)?,
            default: self.copy(default, |value| Some(value.clone()))?.pop(),
        })
    }

    /// Every schema that the value of `key` must fit.
    fn schemas_for(
        &mut self,
        rules: &[&'a Value],
        key: Keys,
    ) -> Result<Vec<&'a Value>, SchemaError> {
        let mut found = Vec::new();
        let mut evaluators = Vec::new();
        for &schema in rules {
            let before = found.len();
            let patterned = &schema["patternProperties"];
            match key {
                Keys::Named(name) => {
                    self.spend(entries(patterned).count() * (1 + name.len() / BYTES_PER_VALUE))?;
                    found.extend(schema["properties"].get(name));
                    let matches =
                        |source| self.source.patterns.get(source).is_some_and(|p| p.matches(name));
                    found.extend(entries(patterned).filter(|&(p, _)| matches(p)).map(|(_, s)| s));
                }
                Keys::Matching(source) => {
                    self.spend(source.len() / BYTES_PER_VALUE)?;
                    found.extend(patterned.get(source));
                }
                Keys::Other => {}
            }
            if found.len() == before {
                found.extend(schema.get("additionalProperties"));
            }
            if found.len() > before {
                evaluators.push(At(schema));
            }
        }
        self.spend(rules.len())?;
        // Inner schemas come later, and what they evaluate counts for those around them.
        for &schema in rules.iter().rev() {
            let Some(unevaluated) = schema.get("unevaluatedProperties") else { continue };
            self.spend(evaluators.len())?;
            let scope = self.scope(schema)?;
            if !evaluators.iter().any(|evaluator| scope.contains(evaluator)) {
                found.push(unevaluated);
                evaluators.push(At(schema));
            }
        }
        Ok(found)
    }

    fn scope(&mut self, schema: &'a Value) -> Result<&HashSet<At<'a>>, SchemaError> {
        let mut scope = HashSet::new();
        let mut stack = Vec::from_iter((!self.scopes.contains_key(&At(schema))).then_some(schema));
        while let Some(next) = stack.pop() {
            self.spend(1)?;
            if scope.insert(At(next)) {
                stack.extend(self.source.applied(next));
            }
        }
        Ok(self.scopes.entry(At(schema)).or_insert(scope))
    }
}
