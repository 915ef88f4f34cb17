//! The shape of a patch: new values for a few places of an answer.

use std::collections::HashSet;

use serde_json::Value;

use super::node::{Field, Kind, NodeId, Object, Others, Selection, Union, add};
use super::{Shape, dialect};

impl Shape {
    /// The shape of a patch to `answer`: an object with exactly these JSON Pointers as its keys,
    /// each holding what this shape allows at that place. `None` if a pointer leads nowhere.
    pub fn patch(&self, answer: &Value, pointers: &[&str]) -> Option<Self> {
        let mut nodes = self.0.nodes.clone();
        let mut fields = Vec::new();
        for &pointer in pointers {
            let Pointee { nodes: mut branches, field } = self.pointee(answer, pointer)?;
            // Null reads as absent. Without it the model would have to make a value up.
            if field.is_some_and(|field| !field.required) && !self.allows_null(&branches) {
                branches.push(add(&mut nodes, Kind::Null));
            }
            let node = match branches[..] {
                [only] => only,
                _ => add(&mut nodes, Kind::Union(Union::new(branches, Selection::Any))),
            };
            let doc = field.and_then(|field| field.doc.clone());
            fields.push(Field { doc, ..Field::required(pointer, node) });
        }
        let root = add(&mut nodes, Kind::Object(Object::new(fields, Others::Denied)));
        let patch = Self::assemble(Value::Null, nodes, root);
        let schema = dialect::standard(&patch)?;
        Some(patch.with_schema(schema))
    }

    /// Follows a pointer through the answer and the shape together. Only its last step may be
    /// missing from the answer.
    fn pointee(&self, answer: &Value, pointer: &str) -> Option<Pointee<'_>> {
        let mut found = Pointee { nodes: vec![self.root()], field: None };
        let mut next = Some(answer);
        for step in pointer.strip_prefix('/')?.split('/') {
            let (value, key) = (next?, crate::pointer::unescape(step));
            let index = key.parse::<usize>().ok().filter(|_| value.is_array());
            let parents = self.alternatives(&found.nodes, |union| {
                let tag = union.tag.as_ref()?;
                tag.branches.get(value.get(&tag.field)?.as_str()?).copied()
            });
            found = Pointee { nodes: Vec::new(), field: None };
            for parent in parents {
                found.nodes.extend(match (&self.node(parent).kind, index) {
                    (Kind::Any, _) => Some(parent),
                    (Kind::List(list), Some(i)) => Some(list.item(i)),
                    (Kind::Object(object), _) if value.is_object() => {
                        found.field = found.field.or(object.field(&key));
                        object.member(&key)
                    }
                    _ => None,
                });
            }
            next = index.map_or_else(|| value.get(&key), |i| value.get(i));
        }
        let mut seen = HashSet::new();
        found.nodes.retain(|&id| !self.is_never(id) && seen.insert(id));
        (!found.nodes.is_empty()).then_some(found)
    }
}

/// What may stand at a pointer. Below a union with no tag, that is whatever any branch allows.
struct Pointee<'a> {
    nodes: Vec<NodeId>,
    field: Option<&'a Field>,
}
