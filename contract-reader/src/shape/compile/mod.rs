//! From JSON Schemas to the graph of [`node`].
//!
//! Each node stands for a list of [`Part`]s of the schema that all apply to one value. `$ref` and
//! `allOf` lengthen the list, and `anyOf` and `oneOf` split it into a list for each branch. Equal
//! lists share a node, which is what closes the cycles of recursive types.
//! What cannot be merged so, such as `not` and `if`, becomes one of the node's [`conditions`].

mod branching;
mod conditions;
mod containers;
mod dead_end;
mod format;
mod keyword;
mod merge;
mod pattern;
mod reference;
mod scalars;
mod source;
mod unions;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::SchemaError;
use super::node::{self, Kind, Node, NodeId};
use super::types::Types;
use branching::{Branching, Strategy};
use conditions::Clause;
use source::{At, Source, distinct};

/// How deep a schema's JSON may nest.
const MAX_DEPTH: usize = 128;
/// How many `$ref`s, `allOf`s and unions may follow one another with no container between.
const MAX_NESTING: usize = 32;
/// Merging may take this many steps, and [`STEPS_PER_VALUE`] more for each value in the schema.
const FREE_STEPS: usize = 200_000;
const STEPS_PER_VALUE: usize = 32;
/// Text of this length weighs as much as one value.
const BYTES_PER_VALUE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// From a Rust type, whose `Deserialize` has the last word.
    Derived,
    RunTime,
}

/// The nodes of the values that fit each of `documents`, with the root first. Fields and docs come
/// in the order of the documents.
pub(super) fn compile(documents: &[(&Value, Origin)]) -> Result<Vec<Node>, SchemaError> {
    let (mut source, mut steps) = (Source::default(), FREE_STEPS);
    for &(schema, origin) in documents {
        steps += STEPS_PER_VALUE * weigh(schema)?;
        source.add(schema, origin)?;
    }
    let mut compiler = Compiler::new(&source, Strategy::Combine, steps);
    match compiler.run() {
        Err(_) if compiler.steps == 0 => Compiler::new(&source, Strategy::CheckApart, steps).run(),
        result => result,
    }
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
    Clause(Clause<'a>),
}

/// A list of parts in the making.
#[derive(Default)]
struct Parts<'a> {
    list: Vec<Part<'a>>,
    visited: HashSet<At<'a>>,
}

struct Compiler<'a> {
    source: &'a Source<'a>,
    strategy: Strategy,
    nodes: Vec<Node>,
    ids: HashMap<Vec<Part<'a>>, NodeId>,
    /// Nodes that have an id, and are yet to be built.
    pending: Vec<(NodeId, Vec<Part<'a>>)>,
    /// For a schema with an `unevaluated` keyword, itself and all that it applies.
    scopes: HashMap<At<'a>, HashSet<At<'a>>>,
    /// How many are left.
    steps: usize,
}

impl<'a> Compiler<'a> {
    fn new(source: &'a Source<'a>, strategy: Strategy, steps: usize) -> Self {
        Self {
            source,
            strategy,
            nodes: Vec::new(),
            ids: HashMap::new(),
            pending: Vec::new(),
            scopes: HashMap::new(),
            steps,
        }
    }

    fn run(&mut self) -> Result<Vec<Node>, SchemaError> {
        let roots = &self.source.roots;
        self.node_of(roots)?;
        while let Some((id, parts)) = self.pending.pop() {
            self.nodes[id.0] = self.build(&parts)?;
        }
        if let Some(path) = dead_end::find(&self.nodes) {
            let place = match source::pointer(&path).escape_debug().to_string() {
                root if root.is_empty() => "for the answer".into(),
                pointer => format!("at `{pointer}` in the answer"),
            };
            return Err(SchemaError::whole(&match roots[..] {
                [_] => format!("allows no value {place}"),
                _ => format!("allows no value {place} that the return type allows too"),
            }));
        }
        self.settle_unions()?;
        Ok(std::mem::take(&mut self.nodes))
    }

    fn spend(&mut self, steps: usize) -> Result<(), SchemaError> {
        self.steps = self.steps.saturating_sub(steps);
        if self.steps == 0 {
            let problem =
                "has too many combinations of `allOf`, `anyOf`, `oneOf` and `$ref` to merge";
            return Err(SchemaError::whole(problem));
        }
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
        let has = |keyword: &str| schema.get(keyword).is_some();
        if schema == false
            || ["type", "enum", "const", "not", "format"].into_iter().any(has)
            || keyword::constrained_types(schema) != Types::NONE
        {
            parts.list.push(Part::Rules(At(schema)));
        }
        for included in self.source.included(schema) {
            self.gather(included, parts);
        }
        if has("oneOf") {
            parts.list.push(Part::Branching(Branching::OneOf(At(schema))));
        }
        if has("anyOf") {
            parts.list.push(Part::Branching(Branching::AnyOf(At(schema))));
        }
        parts.list.extend(conditions::clauses(schema).into_iter().map(Part::Clause));
    }

    fn build(&mut self, parts: &[Part<'a>]) -> Result<Node, SchemaError> {
        let (mut labels, mut merged, mut conditions) = (Vec::new(), Vec::new(), Vec::new());
        for part in self.expose_evaluators(parts)? {
            match part {
                Part::Label(At(schema)) => labels.push(schema),
                Part::Clause(clause) => conditions.extend(self.conditions(clause)?),
                Part::Rules(_) | Part::Branching(_) => merged.push(part),
            }
        }
        let mut node = self.split_or_merge(&merged)?;
        node.conditions.extend(conditions);
        let name = labels.iter().find_map(|&schema| self.name(schema));
        node.doc = self.doc(&labels, name.unwrap_or_default())?;
        node.name = name.map(str::to_owned);
        Ok(node)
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
}
