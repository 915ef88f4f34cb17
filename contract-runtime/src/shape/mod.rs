//! A type's JSON Schema, compiled once into what prompts, providers and the reader need.

pub(crate) mod node;
mod root;

use std::fmt;
use std::sync::Arc;

use schemars::{JsonSchema, Schema};
use serde_json::Value;

use node::{Kind, Node, NodeId};

/// What an answer must look like: a compiled JSON Schema. Cheap to clone.
#[derive(Clone)]
pub struct Shape(Arc<Compiled>);

struct Compiled {
    schema: Value,
    nodes: Vec<Node>,
    root: NodeId,
    notation: String,
}

impl Shape {
    /// The shape of `T`, compiled on first use and cached.
    pub fn of<T: JsonSchema + ?Sized>() -> Result<Self, SchemaError> {
        Self::new(&schemars::schema_for!(T))
    }

    /// The shape of a schema that is known only at run time.
    pub fn new(schema: &Schema) -> Result<Self, SchemaError> {
        let schema = schema.as_value().clone();
        let nodes = vec![Node { kind: Kind::Any, doc: None, name: None }];
        Ok(Self(Arc::new(Compiled {
            notation: schema.to_string(),
            schema,
            nodes,
            root: NodeId(0),
        })))
    }

    /// The JSON Schema.
    pub fn schema(&self) -> &Value {
        &self.0.schema
    }

    /// The compact, TypeScript-like notation that prompts use.
    pub fn notation(&self) -> &str {
        &self.0.notation
    }

    pub(crate) fn root(&self) -> NodeId {
        self.0.root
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

/// A provider's subset of JSON Schema.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Dialect {
    OpenAiStrict,
    Anthropic,
    Gemini,
    Grammar,
}

impl Shape {
    /// The schema in a provider's subset, if it fits there.
    pub(crate) fn native(&self, _dialect: Dialect) -> Option<&serde_json::value::RawValue> {
        None
    }
}
