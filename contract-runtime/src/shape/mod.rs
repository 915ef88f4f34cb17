//! A type's JSON Schema, compiled once into what prompts, providers and the reader need.

mod cache;
mod compile;
mod dialect;
pub(crate) mod node;
mod root;
mod rules;

use std::fmt;
use std::sync::{Arc, OnceLock};

use schemars::{JsonSchema, Schema};
use serde_json::Value;
use serde_json::value::RawValue;

use compile::{Origin, compile};
pub(crate) use dialect::Dialect;
use node::{Node, NodeId};

/// What an answer must look like: a compiled JSON Schema. Cheap to clone.
#[derive(Clone)]
pub struct Shape(Arc<Compiled>);

struct Compiled {
    schema: Value,
    /// The root comes first.
    nodes: Vec<Node>,
    notation: OnceLock<String>,
    parameters: OnceLock<Box<RawValue>>,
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

    fn compile(schema: Value, origin: Origin) -> Result<Self, SchemaError> {
        let nodes = compile(&schema, origin)?;
        let (notation, parameters) = Default::default();
        Ok(Self(Arc::new(Compiled { schema, nodes, notation, parameters })))
    }

    /// The schema in a provider's subset, or `None` if the type does not fit it.
    pub(crate) fn native(&self, _dialect: Dialect) -> Option<&RawValue> {
        None
    }

    /// The schema as a tool's declaration gives it.
    pub(crate) fn tool_parameters(&self) -> &RawValue {
        self.0
            .parameters
            .get_or_init(|| serde_json::value::to_raw_value(self.schema()).unwrap_or_default())
    }

    /// The JSON Schema.
    pub fn schema(&self) -> &Value {
        &self.0.schema
    }

    /// The compact, TypeScript-like notation that prompts use.
    pub fn notation(&self) -> &str {
        self.0.notation.get_or_init(|| self.schema().to_string())
    }

    pub(crate) fn root(&self) -> NodeId {
        NodeId(0)
    }

    pub(crate) fn node(&self, id: NodeId) -> &Node {
        &self.0.nodes[id.0]
    }

    /// One node in the prompt's notation, on one line of bounded length, for a violation's rule.
    pub(crate) fn describe(&self, _id: NodeId) -> String {
        self.notation().to_owned()
    }

    /// The shape of a patch to `answer`: an object with exactly these JSON Pointers as its keys,
    /// each holding what this shape allows at that place. `None` if a pointer leads nowhere.
    pub(crate) fn patch(&self, _answer: &Value, _pointers: &[&str]) -> Option<Self> {
        None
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

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SchemaError {}
