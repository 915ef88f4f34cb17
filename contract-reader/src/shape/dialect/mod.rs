//! A shape as JSON Schema again, in the subset that a provider takes.
//!
//! A constraint that a subset lacks is left out, so the result may allow too much, but never too
//! little. Docs are left out too where the prompt has them.

mod scalars;
mod subset;
mod tool;

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::Shape;
use super::graph::Names;
use super::node::{Condition, Field, Kind, List, Node, NodeId, Object, Others};
pub use subset::Dialect;
pub(super) use subset::Natives;
use subset::{STANDARD, Size, Subset};
pub(super) use tool::parameters;

/// The one field of the object that wraps a root of another type.
const WRAPPER: &str = "value";
/// A type that nests deeper goes without a native schema, which bounds the recursion here.
const MAX_DEPTH: usize = 100;

/// `None` if the type does not fit, or if there is nothing to constrain.
pub(super) fn native(shape: &Shape, dialect: Dialect) -> Option<Value> {
    let is_any = matches!(shape.node(shape.root()).kind, Kind::Any);
    if is_any { None } else { lower(shape, dialect.subset()) }
}

/// For a shape that was not compiled from a schema.
pub(super) fn standard(shape: &Shape) -> Option<Value> {
    lower(shape, &STANDARD)
}

fn lower(shape: &Shape, subset: &Subset) -> Option<Value> {
    let mut lowering = Lowering {
        shape,
        subset,
        has_open_structs: subset.open_structs || shape.0.nodes.iter().any(may_ask_for_keys),
        names: shape.names(),
        definitions: Map::new(),
        heights: HashMap::new(),
        depth: 0,
        level: 0,
        size: Size::default(),
    };
    let mut schema = lowering.root()?;
    if !lowering.definitions.is_empty() {
        schema["$defs"] = lowering.definitions.into();
    }
    lowering.size.is_within(subset.limits).then_some(schema)
}

/// Whether a condition of the node could ask for keys that no struct lists, as a `then` often does.
fn may_ask_for_keys(node: &Node) -> bool {
    node.conditions.iter().any(|condition| !matches!(condition, Condition::Not(_)))
}

struct Lowering<'a> {
    shape: &'a Shape,
    subset: &'a Subset,
    /// Whether a struct may have keys that it does not list.
    has_open_structs: bool,
    names: Names,
    definitions: Map<String, Value>,
    /// How many levels each definition has. `None` while it is being written.
    heights: HashMap<NodeId, Option<usize>>,
    /// How many nodes are open.
    depth: usize,
    /// How many lists and objects are open.
    level: usize,
    size: Size,
}

impl Lowering<'_> {
    /// Never a `$ref`, and never the target of one: some servers take neither.
    fn root(&mut self) -> Option<Value> {
        let (shape, root) = (self.shape, self.shape.root());
        if !self.subset.needs_object_root || matches!(shape.node(root).kind, Kind::Object(_)) {
            return self.definition(root);
        }
        // The reader could not tell the wrapper from such an answer.
        let is_like_wrapper = |id| match &shape.node(id).kind {
            Kind::Object(object) => {
                object.field(WRAPPER).is_some()
                    && object.fields.iter().all(|field| field.name == WRAPPER || !field.required)
            }
            _ => false,
        };
        if shape.alternatives(&[root], |_| None).into_iter().any(is_like_wrapper) {
            return None;
        }
        self.nested(|this| this.fields([&Field::required(WRAPPER, root)], false.into()))
    }

    fn node(&mut self, id: NodeId) -> Option<Value> {
        let Some(name) = self.names.get(&id).cloned() else { return self.definition(id) };
        let reference = json!({"$ref": format!("#/$defs/{name}")});
        let deepest = self.size.levels;
        match self.heights.get(&id) {
            Some(None) => return self.subset.recursion.then_some(reference),
            Some(Some(height)) => self.size.levels = self.level + height,
            None => {
                self.heights.insert(id, None);
                self.size.levels = self.level;
                self.size.characters += name.len();
                let definition = self.definition(id)?;
                self.definitions.insert(name, definition);
                self.heights.insert(id, Some(self.size.levels - self.level));
            }
        }
        self.size.levels = self.size.levels.max(deepest);
        Some(reference)
    }

    fn definition(&mut self, id: NodeId) -> Option<Value> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let schema = match &self.shape.node(id).kind {
            Kind::Any if self.subset.empty_schema => Some(json!({})),
            Kind::Any if !self.subset.open_types => None,
            Kind::Any => {
                let types = ["string", "number", "boolean", "null", "array", "object"];
                any_of(types.map(|name| json!({"type": name})))
            }
            Kind::Never => None,
            Kind::Null => Some(json!({"type": "null"})),
            Kind::Boolean => Some(json!({"type": "boolean"})),
            Kind::Number(numeric) => Some(self.subset.number(numeric)),
            Kind::String(text) => Some(self.subset.string(text)),
            Kind::Literals(literals) => {
                self.size.enum_values += literals.values.len();
                self.size.characters += literals.strings.keys().map(String::len).sum::<usize>();
                any_of(self.subset.literals(literals)?)
            }
            Kind::List(list) => self.nested(|this| this.list(list)),
            Kind::Object(object) => self.nested(|this| this.object(object)),
            Kind::Union(union) => self.either(union.branches.iter().copied()),
        };
        self.depth -= 1;
        schema
    }

    fn nested(&mut self, write: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        self.level += 1;
        self.size.levels = self.size.levels.max(self.level);
        let schema = write(self);
        self.level -= 1;
        schema
    }

    fn either(&mut self, nodes: impl Iterator<Item = NodeId>) -> Option<Value> {
        let shape = self.shape;
        let schemas = nodes.filter(|&id| !shape.is_never(id)).map(|id| self.node(id));
        any_of(schemas.collect::<Option<Vec<_>>>()?)
    }

    fn list(&mut self, list: &List) -> Option<Value> {
        let mut schema = json!({"type": "array"});
        let fixed = list.prefix.len();
        let has_rest = fixed == 0 || list.length.max.is_none_or(|max| max > fixed);
        if !has_rest && list.length.min == fixed && self.subset.has("prefixItems") {
            schema["prefixItems"] =
                list.prefix.iter().map(|&id| self.node(id)).collect::<Option<_>>()?;
        } else {
            let items = list.prefix.iter().copied().chain(has_rest.then_some(list.rest));
            schema["items"] = self.either(items)?;
        }
        self.subset.count(&mut schema, ["minItems", "maxItems"], list.length);
        Some(schema)
    }

    fn object(&mut self, object: &Object) -> Option<Value> {
        let shape = self.shape;
        // A struct is closed, as more keys would be of no use, unless it must have more.
        let is_open = object.others == Others::Ignored
            && (self.has_open_structs || object.size.min > object.fields.len());
        let others = match object.entries().next() {
            None if !is_open => false.into(),
            _ if !self.subset.open_types => return None,
            _ if object.others == Others::Ignored => true.into(),
            _ => self.either(object.entries())?,
        };
        let fields = object.fields.iter().filter(|field| !shape.is_never(field.node));
        self.fields(fields, others)
    }

    fn fields<'f>(
        &mut self,
        fields: impl IntoIterator<Item = &'f Field>,
        others: Value,
    ) -> Option<Value> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for field in fields {
            let (name, id) = (field.name.as_str(), field.node);
            let mut schema = self.node(id)?;
            if self.subset.docs
                && let Some(doc) = field.doc.as_ref().or(self.shape.node(id).doc.as_ref())
            {
                schema["description"] = doc.as_str().into();
            }
            if field.required {
                required.push(name);
            } else if self.subset.optional_fields {
                self.size.optional_fields += 1;
            } else {
                // The reader takes null as absent.
                schema = any_of([schema, json!({"type": "null"})])?;
                required.push(name);
            }
            let is_union = matches!(self.shape.node(id).kind, Kind::Union(_));
            self.size.union_fields += usize::from(is_union || schema.get("anyOf").is_some());
            self.size.fields += 1;
            self.size.characters += name.len();
            properties.insert(name.to_owned(), schema);
        }
        let mut schema = json!({"type": "object"});
        schema["properties"] = properties.into();
        schema["required"] = required.into();
        schema["additionalProperties"] = others;
        Some(schema)
    }
}

/// One flat union, or its only branch. `None` if there is none.
fn any_of(schemas: impl IntoIterator<Item = Value>) -> Option<Value> {
    let mut branches = IndexSet::new();
    for mut schema in schemas {
        let inner = schema.get_mut("anyOf").and_then(Value::as_array_mut).map(std::mem::take);
        branches.extend(inner.unwrap_or_else(|| vec![schema]));
    }
    if branches.len() < 2 {
        return branches.pop();
    }
    Some(Value::from_iter([("anyOf", Value::from_iter(branches))]))
}
