//! A type's JSON Schema, compiled once into what prompts, providers and the reader need.
//!
//! [`compile`](mod@compile) makes a graph of [`node`]s, and all else reads that graph: [`rules`] judges a
//! value, [`notation`] writes for a model, [`dialect`] for a provider, and [`patch`] takes a part.
//! [`narrow`] compiles a type together with a run-time schema.

mod cache;
mod compile;
mod dialect;
mod graph;
mod hint;
mod narrow;
pub(crate) mod node;
mod notation;
mod order;
mod patch;
pub(crate) mod pattern;
mod rules;
pub(crate) mod types;

use std::fmt;
use std::sync::{Arc, OnceLock};

use schemars::{JsonSchema, Schema};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use compile::{Origin, compile};
pub use dialect::Dialect;
use node::{Field, Kind, Node, NodeId};

/// What an answer must look like: a compiled JSON Schema. Cheap to clone.
#[derive(Clone)]
pub struct Shape(Arc<Compiled>);

struct Compiled {
    schema: Value,
    nodes: Vec<Node>,
    root: NodeId,
    origin: Origin,
    caches: Caches,
}

/// What is worked out from a shape on first use.
#[derive(Default)]
struct Caches {
    allows_null: OnceLock<bool>,
    has_untagged: OnceLock<bool>,
    nests_enums: OnceLock<bool>,
    may_flatten_option: OnceLock<bool>,
    notation: OnceLock<String>,
    native: dialect::Natives,
    parameters: OnceLock<Box<RawValue>>,
    /// This schema merged with each return type that it was used with.
    narrowed: cache::ByType,
}

impl Shape {
    /// The shape of `T`, compiled on first use and cached.
    pub fn of<T: JsonSchema + ?Sized>() -> Result<Self, SchemaError> {
        cache::of_type(typeid::of::<T>(), || {
            Self::compile(schemars::schema_for!(T).to_value(), Origin::Derived)
        })
    }

    /// The shape of a schema that is known only at run time.
    pub fn new(schema: &Schema) -> Result<Self, SchemaError> {
        let schema = schema.as_value();
        compile::weigh(schema)?;
        cache::of_text(schema.to_string(), || Self::compile(schema.clone(), Origin::RunTime))
    }

    /// The shape of a schema that schemars wrote for Rust types, such as a function's arguments.
    ///
    /// Unlike [`new`](Self::new), it counts on those types' `Deserialize` code, as [`of`](Self::of)
    /// does: a decimal is given its digits, and an `anyOf` is an untagged enum. It is not cached.
    pub fn derived(schema: &Schema) -> Result<Self, SchemaError> {
        compile::weigh(schema.as_value())?;
        Self::compile(schema.as_value().clone(), Origin::Derived)
    }

    /// The shape that any value fits.
    pub fn any() -> Self {
        Self::assemble(true.into(), vec![Kind::Any.into()], NodeId(0))
    }

    fn compile(schema: Value, origin: Origin) -> Result<Self, SchemaError> {
        let nodes = compile(&[(&schema, origin)])?;
        Ok(Self(Arc::new(Compiled {
            schema,
            nodes,
            root: NodeId(0),
            origin,
            caches: Caches::default(),
        })))
    }

    fn assemble(schema: Value, nodes: Vec<Node>, root: NodeId) -> Self {
        Self(Arc::new(Compiled {
            schema,
            nodes,
            root,
            origin: Origin::RunTime,
            caches: Caches::default(),
        }))
    }

    /// For a shape that is still being made, and so has no other handle.
    fn with_schema(mut self, schema: Value) -> Self {
        if let Some(compiled) = Arc::get_mut(&mut self.0) {
            compiled.schema = schema;
        }
        self
    }

    /// The JSON Schema, as one whole document.
    ///
    /// That of a patch, or of a type merged with the `schema` option, is written anew. It has no
    /// docs, and may leave out a rule that is still enforced, such as `uniqueItems`.
    pub fn schema(&self) -> &Value {
        &self.0.schema
    }

    /// The compact, TypeScript-like notation that prompts use.
    pub fn notation(&self) -> &str {
        self.0.caches.notation.get_or_init(|| notation::full(self))
    }

    /// The schema in a provider's subset, or `None` if the type does not fit it.
    pub fn native(&self, dialect: Dialect) -> Option<&RawValue> {
        let lower = || to_raw_value(&dialect::native(self, dialect)?).ok();
        self.0.caches.native.of(dialect).get_or_init(lower).as_deref()
    }

    /// The schema as a tool's declaration gives it. Providers want a plain object at the top, so a
    /// union there becomes one object with the fields of all its variants.
    pub fn tool_parameters(&self) -> &RawValue {
        let declare = || to_raw_value(&dialect::parameters(self)).unwrap_or_default();
        self.0.caches.parameters.get_or_init(declare)
    }

    /// Whether `null` is one of several things that the answer may be, as for an `Option`.
    pub fn is_nullable(&self) -> bool {
        let is_union = matches!(self.node(self.root()).kind, Kind::Union(_));
        is_union && *self.0.caches.allows_null.get_or_init(|| self.allows_null(&[self.root()]))
    }

    /// Whether any object in the shape, at any depth, declares a field of this name.
    pub fn has_field(&self, name: &str) -> bool {
        self.field_names().any(|field| field == name)
    }

    /// The name of each field of each of its structs.
    pub(crate) fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields().map(|field| field.name.as_str())
    }

    fn fields(&self) -> impl Iterator<Item = &Field> {
        let objects = self.0.nodes.iter().filter_map(|node| node.kind.as_object());
        objects.flat_map(|object| &object.fields)
    }

    /// Whether there is an untagged enum in it, or a flattened `Option` of an enum.
    pub(crate) fn has_untagged(&self) -> bool {
        let is_untagged =
            |node: &Node| matches!(&node.kind, Kind::Union(union) if union.is_untagged());
        *self.0.caches.has_untagged.get_or_init(|| self.0.nodes.iter().any(is_untagged))
    }

    /// Whether a flattened `Option` of a struct could be in it, and swallow an error. A field such
    /// as `Option<u8>` gives it none to swallow: it may be absent, and its schema has all its rules.
    pub(crate) fn may_flatten_option(&self) -> bool {
        let is_telling = |field: &Field| {
            field.may_be_flattened
                && (!self.allows_null(&[field.node]) || !self.is_plain(field.node))
        };
        *self.0.caches.may_flatten_option.get_or_init(|| self.fields().any(is_telling))
    }

    /// Whether it is a scalar that runs no code of its own, or an `Option` of one.
    fn is_plain(&self, id: NodeId) -> bool {
        let is_scalar = |&id: &NodeId| match &self.node(id).kind {
            _ if self.node(id).name.is_some() => false,
            Kind::Any | Kind::Null | Kind::Boolean | Kind::Number(_) => true,
            Kind::String(text) => text.format.is_none(),
            _ => false,
        };
        match &self.node(id).kind {
            Kind::Union(union) => union.branches.iter().all(is_scalar),
            _ => is_scalar(&id),
        }
    }

    pub(crate) fn root(&self) -> NodeId {
        self.0.root
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.0.nodes[id.0]
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.notation())
    }
}

/// A schema that is malformed, or has a keyword that cannot be enforced.
#[derive(Clone, Debug)]
pub struct SchemaError(String);

impl SchemaError {
    /// About no one keyword.
    fn whole(problem: &str) -> Self {
        Self(format!("the schema {problem}"))
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SchemaError {}
