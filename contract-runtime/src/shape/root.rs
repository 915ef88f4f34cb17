//! What the loop asks about a shape as a whole.

use super::Shape;
use super::node::Kind;

impl Shape {
    /// The shape that any value fits.
    pub(crate) fn any() -> Self {
        Self::of::<serde_json::Value>().expect("the schema `true` compiles")
    }

    /// Whether `null` is one of several things that the answer may be, as for an `Option`.
    pub(crate) fn is_nullable(&self) -> bool {
        let is_null = |&id| match &self.node(id).kind {
            Kind::Null => true,
            Kind::Literals(literals) => literals.values.iter().any(|one| one.value.is_null()),
            _ => false,
        };
        match &self.node(self.root()).kind {
            Kind::Union(union) => union.branches.iter().any(is_null),
            Kind::Null => false,
            _ => is_null(&self.root()),
        }
    }
}
