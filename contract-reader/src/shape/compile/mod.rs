//! From JSON Schemas to the graph of [`node`](super::node).
//!
//! Each node stands for a list of [`Part`]s of the schema that all apply to one value. `$ref` and
//! `allOf` lengthen the list, and `anyOf` and `oneOf` split it into a list for each branch. Equal
//! lists share a node, which is what closes the cycles of recursive types.

mod containers;
mod dead_end;
mod format;
mod pattern;
mod scalars;
mod source;
mod types;
mod unions;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::SchemaError;
use super::node::{self, Kind, Node, NodeId, Union};
use source::{At, Source, constants, distinct, entries, items};
use types::Types;

/// How deep a schema's JSON may nest.
const MAX_DEPTH: usize = 128;
/// How many `$ref`s, `allOf`s and unions may follow one another with no container between.
const MAX_NESTING: usize = 32;
/// Merging may take this many steps, and [`STEPS_PER_VALUE`] more for each value in the schema.
const FREE_STEPS: usize = 200_000;
const STEPS_PER_VALUE: usize = 32;
/// Text of this length weighs as much as one value.
const BYTES_PER_VALUE: usize = 16;

static NULL: LazyLock<Value> = LazyLock::new(|| json!({"type": "null"}));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// From a Rust type, whose `Deserialize` has the last word.
    Derived,
    RunTime,
}

/// The nodes of the values that fit each of `documents`, with the root first. Fields and docs come
/// in the order of the documents.
pub(super) fn compile(documents: &[(&Value, Origin)]) -> Result<Vec<Node>, SchemaError> {
    let mut compiler = Compiler { steps: FREE_STEPS, ..Compiler::default() };
    for &(schema, origin) in documents {
        compiler.steps += STEPS_PER_VALUE * weigh(schema)?;
        compiler.source.add(schema, origin)?;
    }
    compiler.intern(compiler.parts_of(&compiler.source.roots))?;
    while let Some((id, parts)) = compiler.pending.pop() {
        compiler.nodes[id.0] = compiler.build(&parts)?;
    }
    if let Some(path) = dead_end::find(&compiler.nodes) {
        let place = match source::pointer(&path).escape_debug().to_string() {
            root if root.is_empty() => "for the answer".into(),
            pointer => format!("at `{pointer}` in the answer"),
        };
        return Err(SchemaError::whole(&match documents {
            [_] => format!("allows no value {place}"),
            _ => format!("allows no value {place} that the return type allows too"),
        }));
    }
    compiler.settle_unions()?;
    Ok(compiler.nodes)
}

/// The size of a value, or an error if it is too deep for recursion to be safe.
pub(super) fn weigh(value: &Value) -> Result<usize, SchemaError> {
    fn within(value: &Value, room: usize) -> Option<usize> {
        let room = room.checked_sub(1)?;
        match value {
            Value::Array(items) => items.iter().map(|item| within(item, room)).sum(),
            Value::Object(entries) => entries
                .iter()
                .map(|(key, value)| Some(key.len() / BYTES_PER_VALUE + within(value, room)?))
                .sum(),
            _ => Some(value.as_str().map_or(0, str::len) / BYTES_PER_VALUE),
        }
        .map(|inner| inner + 1)
    }
    within(value, MAX_DEPTH)
        .ok_or_else(|| SchemaError::whole(&format!("nests more than {MAX_DEPTH} levels deep")))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part<'a> {
    /// A schema's name and docs.
    Label(At<'a>),
    /// A schema's own constraints, without those of the schemas that it applies.
    Rules(At<'a>),
    Branching(Branching<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Branching<'a> {
    AnyOf(At<'a>),
    OneOf(At<'a>),
    /// Null, or else what this schema says.
    Nullable(At<'a>),
}

/// A list of parts in the making.
#[derive(Default)]
struct Parts<'a> {
    list: Vec<Part<'a>>,
    visited: HashSet<At<'a>>,
}

#[derive(Default)]
struct Compiler<'a> {
    source: Source<'a>,
    nodes: Vec<Node>,
    ids: HashMap<Vec<Part<'a>>, NodeId>,
    /// Nodes that have an id, and are yet to be built.
    pending: Vec<(NodeId, Vec<Part<'a>>)>,
    /// For a schema with `unevaluatedProperties`, itself and all that it applies.
    scopes: HashMap<At<'a>, HashSet<At<'a>>>,
    steps: usize,
}

impl<'a> Compiler<'a> {
    fn spend(&mut self, steps: usize) -> Result<(), SchemaError> {
        let problem = "has too many combinations of `allOf`, `anyOf`, `oneOf` and `$ref` to merge";
        let left = self.steps.checked_sub(steps);
        self.steps = left.ok_or_else(|| SchemaError::whole(problem))?;
        Ok(())
    }

    fn add(&mut self, kind: Kind) -> NodeId {
        node::add(&mut self.nodes, kind)
    }

    /// The node of the values that fit all of `schemas`.
    fn node_of(&mut self, schemas: &[&'a Value]) -> Result<NodeId, SchemaError> {
        let parts = self.parts_of(schemas);
        self.intern(parts)
    }

    fn parts_of(&self, schemas: &[&'a Value]) -> Parts<'a> {
        let mut parts = Parts::default();
        for schema in schemas {
            self.gather(schema, &mut parts);
        }
        parts
    }

    fn intern(&mut self, Parts { mut list, visited }: Parts<'a>) -> Result<NodeId, SchemaError> {
        self.spend(1 + list.len() + visited.len())?;
        if list.len() > 1 {
            let mut seen = HashSet::new();
            list.retain(|&part| seen.insert(part));
        }
        if let Some(&id) = self.ids.get(&list) {
            return Ok(id);
        }
        let id = self.add(Kind::Never);
        self.ids.insert(list.clone(), id);
        self.pending.push((id, list));
        Ok(id)
    }

    fn gather(&self, schema: &'a Value, parts: &mut Parts<'a>) {
        if !parts.visited.insert(At(schema)) {
            return;
        }
        let labelled = schema.get("description").or(schema.get("title")).is_some();
        if labelled || self.source.names.contains_key(&At(schema)) {
            parts.list.push(Part::Label(At(schema)));
        }
        if schema["nullable"] == true {
            parts.list.push(Part::Branching(Branching::Nullable(At(schema))));
        } else {
            self.gather_rules(schema, parts);
        }
    }

    fn gather_rules(&self, schema: &'a Value, parts: &mut Parts<'a>) {
        let is_rule = |(keyword, value)| {
            matches!(keyword, "type" | "enum" | "const" | "not")
                || Types::constrained_by(keyword, value) != Types::NONE
        };
        if schema == false || entries(schema).any(is_rule) {
            parts.list.push(Part::Rules(At(schema)));
        }
        for applied in self.source.target(schema).into_iter().chain(items(&schema["allOf"])) {
            self.gather(applied, parts);
        }
        let any_of = schema.get("anyOf").map(|branches| Branching::AnyOf(At(branches)));
        let one_of = schema.get("oneOf").map(|branches| Branching::OneOf(At(branches)));
        parts.list.extend(one_of.into_iter().chain(any_of).map(Part::Branching));
    }

    fn build(&mut self, parts: &[Part<'a>]) -> Result<Node, SchemaError> {
        let (mut labels, mut rules, mut choice) = (Vec::new(), Vec::new(), None);
        for (i, &part) in parts.iter().enumerate() {
            match part {
                Part::Label(At(schema)) => labels.push(schema),
                Part::Rules(At(schema)) => rules.push(schema),
                Part::Branching(next) => choice = choice.or(Some((i, next))),
            }
        }
        let kind = match choice {
            Some((i, choice)) => self.split(&parts[..i], choice, &parts[i + 1..])?,
            None => self.merge(&rules)?,
        };
        let name = labels.iter().find_map(|&schema| self.name(schema));
        let doc = self.doc(&labels, name.unwrap_or_default())?;
        Ok(Node { kind, doc, name: name.map(str::to_owned) })
    }

    fn name(&self, schema: &'a Value) -> Option<&'a str> {
        let title = || schema["title"].as_str().filter(|_| self.source.is_root(schema));
        self.source.names.get(&At(schema)).copied().or_else(title)
    }

    /// The titles and descriptions of `schemas`, each once, less a title that is only a name.
    fn doc(&mut self, schemas: &[&'a Value], name: &str) -> Result<Option<String>, SchemaError> {
        let letters = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
        let lines = schemas.iter().flat_map(|schema| {
            let title = schema["title"].as_str().filter(|_| !self.source.is_root(schema));
            let title = title.filter(|title| letters(title) != letters(name));
            title.into_iter().chain(schema["description"].as_str())
        });
        let doc = distinct(lines.map(str::trim)).collect::<Vec<_>>().join("\n");
        self.spend((doc.len() + name.len()) / BYTES_PER_VALUE)?;
        Ok(Some(doc).filter(|doc| !doc.trim().is_empty()))
    }

    /// A union, with the parts around the choice carried into each of its branches.
    fn split(
        &mut self,
        before: &[Part<'a>],
        choice: Branching<'a>,
        after: &[Part<'a>],
    ) -> Result<Kind, SchemaError> {
        let (schemas, nullable) = match choice {
            Branching::AnyOf(At(list)) | Branching::OneOf(At(list)) => {
                (items(list).iter().collect(), false)
            }
            Branching::Nullable(At(schema)) => (vec![schema, &*NULL], true),
        };
        let carried = |part: &&Part<'a>| !matches!(part, Part::Label(_));
        let mut branches = Vec::with_capacity(schemas.len());
        for schema in schemas {
            let mut parts = Parts::default();
            parts.list.extend(before.iter().filter(carried));
            if nullable {
                self.gather_rules(schema, &mut parts);
            } else {
                self.gather(schema, &mut parts);
            }
            parts.list.extend(after.iter().filter(carried));
            branches.push(self.intern(parts)?);
        }
        Ok(Kind::Union(Union {
            branches,
            exclusive: matches!(choice, Branching::OneOf(_)),
            tag: None,
        }))
    }

    /// The values that meet the own constraints of every one of `rules`.
    fn merge(&mut self, rules: &[&'a Value]) -> Result<Kind, SchemaError> {
        if rules.is_empty() {
            return Ok(Kind::Any);
        }
        if rules.iter().any(|&schema| schema == false) {
            return Ok(Kind::Never);
        }
        // Each document on its own, or the Rust type's `type` would void the other's keywords.
        let allowed = |origin| Types::allowed_by(&self.source.written_in(origin, rules));
        let mut types = allowed(Origin::Derived) & allowed(Origin::RunTime);
        if scalars::excluded(rules).any(Value::is_null) {
            types = types & Types::NOT_NULL;
        }

        let mut kinds = Vec::new();
        if let Some(listed) = rules.iter().find_map(|schema| constants(schema)) {
            kinds = self.literals(rules, listed, types)?;
        } else {
            if types.meets(Types::OBJECT) {
                kinds.push(Kind::Object(self.object(rules)?));
            }
            if types.meets(Types::ARRAY) {
                kinds.push(Kind::List(self.list(rules)?));
            }
            if types.meets(Types::STRING) {
                kinds.push(Kind::String(self.text(rules)?));
            }
            if types.meets(Types::NUMBER) {
                kinds.push(Kind::Number(self.numeric(rules, !types.meets(Types::FRACTION))?));
            }
            kinds.extend(types.meets(Types::BOOLEAN).then_some(Kind::Boolean));
            kinds.extend(types.meets(Types::NULL).then_some(Kind::Null));
        }
        if kinds.len() < 2 {
            return Ok(kinds.pop().unwrap_or(Kind::Never));
        }
        let branches = kinds.into_iter().map(|kind| self.add(kind)).collect();
        Ok(Kind::Union(Union { branches, exclusive: false, tag: None }))
    }
}
