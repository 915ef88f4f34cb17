//! Walks over a shape's nodes, and picks those that are written once and then referred to.

use std::collections::{HashSet, VecDeque};

use indexmap::IndexMap;

use super::Shape;
use super::node::{Condition, Kind, Node, NodeId, Object, Others, Union};

/// Up to about this many bytes, a type is repeated and not named.
const SMALL: usize = 48;
/// What a node weighs apart from its text.
const NODE: usize = 8;
/// A name at every so many levels bounds the recursion of whatever writes a shape.
const LEVELS: usize = 32;
const MAX_NAME: usize = 40;
/// Names that mean something else in the notation.
const RESERVED: [&str; 9] =
    ["any", "never", "null", "boolean", "integer", "number", "string", "array", "object"];

/// Identifiers, all different, with those nearest the root first.
pub(super) type Names = IndexMap<NodeId, String>;

impl Shape {
    /// Whether any of these nodes lists `null`.
    pub(crate) fn allows_null(&self, nodes: &[NodeId]) -> bool {
        let mut alternatives = self.alternatives(nodes, |_| None).into_iter();
        alternatives.any(|id| matches!(self.node(id).kind, Kind::Null))
    }

    /// Whether one untagged enum with like variants can hold another, or itself. Serde then tries
    /// the inner one again for each variant of the outer.
    pub(crate) fn nests_enums(&self) -> bool {
        let is_enum =
            |node: &Node| matches!(&node.kind, Kind::Union(union) if union.has_like_variants());
        *self.0.caches.nests_enums.get_or_init(|| {
            let enums = self.0.nodes.iter().filter(|node| is_enum(node));
            let mut stack: Vec<_> = enums.flat_map(Node::children).collect();
            let mut inner = HashSet::new();
            while let Some(id) = stack.pop() {
                if inner.insert(id) {
                    stack.extend(self.node(id).children());
                }
            }
            inner.into_iter().any(|id| is_enum(self.node(id)))
        })
    }

    pub(super) fn is_never(&self, id: NodeId) -> bool {
        matches!(self.node(id).kind, Kind::Never)
    }

    /// What a value at these nodes may be: the nodes, with each union replaced by its branches.
    /// `pick` may narrow a union down to one of them.
    pub(crate) fn alternatives(
        &self,
        nodes: &[NodeId],
        pick: impl Fn(&Union) -> Option<NodeId>,
    ) -> Vec<NodeId> {
        let mut stack: Vec<_> = nodes.iter().rev().copied().collect();
        let (mut seen, mut found) = (HashSet::new(), Vec::new());
        while let Some(id) = stack.pop() {
            match &self.node(id).kind {
                _ if !seen.insert(id) => {}
                Kind::Union(union) => match pick(union) {
                    Some(branch) => stack.push(branch),
                    None => stack.extend(union.branches.iter().rev()),
                },
                _ => found.push(id),
            }
        }
        found
    }

    /// Names the types that are recursive, shared or very deep, so that writing a shape takes
    /// linear time and space.
    pub(super) fn names(&self) -> Names {
        let mut uses = IndexMap::from([(self.root(), 1)]);
        let mut queue = VecDeque::from([(self.root(), 1)]);
        while let Some((id, level)) = queue.pop_front() {
            for child in self.node(id).children() {
                let count = uses.entry(child).or_insert_with(|| {
                    queue.push_back((child, level + 1));
                    usize::from(level % LEVELS == 0)
                });
                *count += 1;
            }
        }
        let weights: Vec<_> = self.0.nodes.iter().map(Node::weight).collect();
        let mut taken = HashSet::from(RESERVED.map(String::from));
        let mut names = Names::new();
        for (id, count) in uses {
            if count > 1 && self.room_after(id, SMALL, &weights).is_none() {
                let mut name = identifier(self.node(id).name.as_deref().unwrap_or_default());
                while !taken.insert(name.clone()) {
                    name += &(names.len() + 1).to_string();
                }
                names.insert(id, name);
            }
        }
        names
    }

    /// What is left of `room` once a node is written in full, if it fits.
    fn room_after(&self, id: NodeId, room: usize, weights: &[usize]) -> Option<usize> {
        let room = room.checked_sub(weights[id.0])?;
        self.node(id).children().try_fold(room, |room, child| self.room_after(child, room, weights))
    }
}

fn identifier(name: &str) -> String {
    let letters = name.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_');
    let name: String = letters.skip_while(char::is_ascii_digit).take(MAX_NAME).collect();
    if name.is_empty() { "Type".into() } else { name }
}

impl Node {
    /// The nodes that are written as parts of this one.
    pub(super) fn children(&self) -> impl Iterator<Item = NodeId> {
        self.members().chain(self.conditions.iter().flat_map(|condition| condition.nodes()))
    }

    fn members(&self) -> Box<dyn Iterator<Item = NodeId> + '_> {
        match &self.kind {
            Kind::List(list) => Box::new(list.prefix.iter().copied().chain([list.rest])),
            Kind::Object(object) => {
                let fields = object.fields.iter().map(|field| field.node);
                // The rule for keys is written beside each kind of entry.
                let keys = object.entries().filter_map(|_| object.keys);
                Box::new(fields.chain(object.entries()).chain(keys))
            }
            Kind::Union(union) => Box::new(union.branches.iter().copied()),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// About how many bytes it takes to write, without its children.
    fn weight(&self) -> usize {
        let doc = |doc: &Option<String>| doc.as_ref().map_or(0, String::len);
        let json = |value: &serde_json::Value| value.to_string().len();
        let text = match &self.kind {
            Kind::Number(number) => NODE * (number.excluded.len() + number.multiples_of.len()),
            Kind::String(text) => {
                let patterns = text.patterns.iter().map(|pattern| &pattern.source);
                patterns.chain(&text.excluded).map(|text| NODE + text.len()).sum()
            }
            Kind::Literals(all) => all.values.iter().map(|l| json(&l.value) + doc(&l.doc)).sum(),
            Kind::Object(object) => {
                let patterns = object.patterned.iter().map(|(pattern, _)| pattern.source.len());
                let fields = object.fields.iter().map(|field| {
                    let default = field.default.as_ref().map_or(0, json);
                    NODE + field.name.len() + doc(&field.doc) + default
                });
                fields.chain(patterns).sum()
            }
            _ => 0,
        };
        NODE + doc(&self.doc) + text
    }
}

impl Condition {
    fn nodes(self) -> impl Iterator<Item = NodeId> {
        let nodes = match self {
            Self::Also(id) | Self::Not(id) | Self::Contains { item: id, .. } => {
                [Some(id), None, None]
            }
            Self::If { test, then, otherwise } => [Some(test), then, otherwise],
        };
        nodes.into_iter().flatten()
    }
}

impl Object {
    /// What the keys that are not fields may hold. A struct has none.
    pub(super) fn entries(&self) -> impl Iterator<Item = NodeId> {
        self.patterned.iter().map(|&(_, id)| id).chain(self.others.held())
    }
}

impl Others {
    pub(crate) fn held(self) -> Option<NodeId> {
        if let Self::Hold(id) = self { Some(id) } else { None }
    }
}
