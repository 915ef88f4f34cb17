//! JSON with its members in the order that a shape declares.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::Shape;
use super::node::{Kind, NodeId, Object, Tag};

/// What lies deeper is copied as it stands.
const MAX_DEPTH: usize = 128;

/// Values stay text, so that no digit is lost.
type Members<'j> = IndexMap<String, &'j RawValue>;

impl Shape {
    /// `json` without its spaces, and with each object's members in the order of this shape's
    /// fields. Other keys come after those, in the order that they had, and every digit is kept.
    /// `None` if the text is not strict JSON.
    ///
    /// ```
    /// #[derive(schemars::JsonSchema)]
    /// struct Grade {
    ///     reason: String,
    ///     mark: f64,
    /// }
    ///
    /// let shape = contract_reader::Shape::of::<Grade>()?;
    /// let ordered = shape.in_declared_order(r#"{"mark": 1.50, "reason": "Terse."}"#);
    /// assert_eq!(ordered.unwrap(), r#"{"reason":"Terse.","mark":1.50}"#);
    /// # Ok::<(), contract_reader::SchemaError>(())
    /// ```
    #[doc(alias = "sort")]
    pub fn in_declared_order(&self, json: &str) -> Option<String> {
        let mut out = String::with_capacity(json.len());
        let value = serde_json::from_str(json).ok()?;
        self.write_ordered(value, &[self.root()], 0, &mut out).ok()?;
        Some(out)
    }

    fn write_ordered(
        &self,
        value: &RawValue,
        nodes: &[NodeId],
        depth: usize,
        out: &mut String,
    ) -> serde_json::Result<()> {
        let text = value.get();
        if depth == MAX_DEPTH || !text.starts_with(['[', '{']) {
            out.push_str(text);
        } else if text.starts_with('[') {
            let parents = self.alternatives(nodes, |_| None);
            out.push('[');
            for (index, item) in serde_json::from_str::<Vec<_>>(text)?.into_iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                self.write_ordered(item, &self.items_at(&parents, index), depth + 1, out)?;
            }
            out.push(']');
        } else {
            let mut members: Members<'_> = serde_json::from_str(text)?;
            let object = self.closest_object(nodes, &members);
            if let Some(object) = object {
                members.sort_by_cached_key(|key, _| *object.names.get(key).unwrap_or(&usize::MAX));
            }
            out.push('{');
            for (index, (key, member)) in members.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                out.extend([&serde_json::to_string(key)?, ":"]);
                let node = object.and_then(|object| object.member(key));
                self.write_ordered(member, node.as_slice(), depth + 1, out)?;
            }
            out.push('}');
        }
        Ok(())
    }

    /// The variant that the tag names, or else the first of those that declare the most members.
    fn closest_object(&self, nodes: &[NodeId], members: &Members<'_>) -> Option<&Object> {
        let named = |tag: &Tag| {
            let name: String = serde_json::from_str(members.get(&tag.field)?.get()).ok()?;
            tag.branches.get(&name).copied()
        };
        let alternatives = self.alternatives(nodes, |union| named(union.tag.as_ref()?));
        let objects = alternatives.into_iter().filter_map(|id| self.node(id).kind.as_object());
        objects
            .min_by_key(|object| members.keys().filter(|key| object.field(key).is_none()).count())
    }

    /// What the item at `index` may be, in any of `parents` that is a list.
    pub(crate) fn items_at(&self, parents: &[NodeId], index: usize) -> Vec<NodeId> {
        let item = |&id: &NodeId| match &self.node(id).kind {
            Kind::List(list) => Some(list.item(index)),
            _ => None,
        };
        parents.iter().filter_map(item).collect()
    }
}
