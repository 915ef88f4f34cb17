//! The shape of a Rust type under a run-time schema: what fits both.

use std::any::TypeId;

use schemars::JsonSchema;
use serde::de::value::Error;
use serde::de::{DeserializeOwned, Error as _, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::compile::{Origin, compile};
use super::node::{Kind, Node, NodeId, Selection, Union, add};
use super::{SchemaError, Shape, cache, dialect};

impl Shape {
    /// The shape of the values of `T` that fit this one. An `Option` may always be null.
    pub fn narrowing<T: DeserializeOwned + JsonSchema>(&self) -> Result<Self, SchemaError> {
        self.narrow(&Self::of::<T>()?, typeid::of::<T>(), || T::deserialize(OnlyNone).is_ok())
    }

    fn narrow(&self, own: &Self, id: TypeId, is_option: fn() -> bool) -> Result<Self, SchemaError> {
        // `Value` adds nothing. It is not cached, since a shape must not hold itself.
        let root = own.node(own.root());
        let is_any =
            matches!(root, Node { kind: Kind::Any, doc: None, .. }) && root.conditions.is_empty();
        if is_any && !is_option() {
            return Ok(self.clone());
        }
        cache::in_table(&self.0.caches.narrowed, id, || {
            let nodes =
                compile(&[(own.schema(), Origin::Derived), (self.schema(), self.0.origin)])?;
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
            Node { kind: Kind::Union(union), doc, conditions, .. }
                if union.branches.len() == 1 && conditions.is_empty() =>
            {
                (union.branches[0], doc.clone())
            }
            _ => (self.root(), None),
        };
        let branches = vec![some, add(&mut nodes, Kind::Null)];
        let root = add(&mut nodes, Kind::Union(Union::new(branches, Selection::Any)));
        nodes[root.0].doc = doc;
        Self::assemble(self.schema().clone(), nodes, root)
    }
}

/// An input that only an `Option` can be made from. No schema tells `Option<Value>` from `Value`.
struct OnlyNone;

impl<'de> Deserializer<'de> for OnlyNone {
    type Error = Error;

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_none()
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("not an option"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
