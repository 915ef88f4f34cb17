//! The shape of a Rust type under a run-time schema: what fits both.

use std::any::TypeId;

use schemars::JsonSchema;

use super::compile::{Origin, compile};
use super::node::{Kind, Node, NodeId, Union, add};
use super::{SchemaError, Shape, cache, dialect};

impl Shape {
    /// The shape of the values of `T` that fit this one. An `Option` may always be null.
    pub fn narrowing<T: JsonSchema>(&self) -> Result<Self, SchemaError> {
        self.narrow(&Self::of::<T>()?, typeid::of::<T>(), || T::schema_id().starts_with("Option<"))
    }

    fn narrow(&self, own: &Self, id: TypeId, is_option: fn() -> bool) -> Result<Self, SchemaError> {
        // `Value` adds nothing. It is not cached, since a shape must not hold itself.
        if matches!(own.node(own.root()), Node { kind: Kind::Any, doc: None, .. }) && !is_option() {
            return Ok(self.clone());
        }
        cache::in_table(&self.0.narrowed, id, || {
            let nodes =
                compile(&[(own.schema(), Origin::Derived), (self.schema(), Origin::RunTime)])?;
            let mut both = Self::assemble(own.schema().clone(), nodes, NodeId(0));
            if is_option() && !both.allows_null(&[both.root()]) {
                both = both.or_null();
            }
            // From the graph, since those who turn a schema into a grammar merge `allOf` badly.
            Ok(match dialect::standard(&both) {
                Some(schema) => both.with_schema(schema),
                None => both,
            })
        })
    }

    fn or_null(&self) -> Self {
        let mut nodes = self.0.nodes.clone();
        let (some, doc) = match self.node(self.root()) {
            // What is left of the `Option`'s own union.
            Node { kind: Kind::Union(union), doc, .. } if union.branches.len() == 1 => {
                (union.branches[0], doc.clone())
            }
            _ => (self.root(), None),
        };
        let branches = vec![some, add(&mut nodes, Kind::Null)];
        let root = add(&mut nodes, Kind::Union(Union { branches, exclusive: false, tag: None }));
        nodes[root.0].doc = doc;
        Self::assemble(self.schema().clone(), nodes, root)
    }
}
