//! A node's conditions, each in brackets after its type.

use super::{Writer, notes};
use crate::Shape;
use crate::shape::node::{Condition, Count, NodeId};

fn amount(count: Count) -> String {
    notes::count(count, "item").unwrap_or_else(|| "any items".into())
}

impl Shape {
    /// What a `contains` asks for, as briefly as [`describe`](Self::describe).
    pub(crate) fn describe_contents(&self, item: NodeId, count: Count) -> String {
        format!("{} of {}", amount(count), self.describe(item))
    }
}

impl Writer<'_> {
    pub(super) fn condition(&mut self, condition: Condition) {
        match condition {
            Condition::Also(id) => self.clause(" (also ", Some(id)),
            Condition::Not(id) => self.clause(" (not ", Some(id)),
            Condition::If { test, then, otherwise } => {
                self.clause(" (if ", Some(test));
                self.clause(" then ", then);
                self.clause(" else ", otherwise);
            }
            Condition::Contains { item, count } => {
                self.clause(&format!(" (with {} of ", amount(count)), Some(item));
            }
        }
        self.out += ")";
    }

    fn clause(&mut self, lead: &str, node: Option<NodeId>) {
        if let Some(id) = node {
            self.out += lead;
            self.node(id);
        }
    }
}
