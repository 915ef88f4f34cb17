//! Finds the place that makes a schema impossible to answer, so that no request is spent on it.

use std::cmp::Ordering;
use std::collections::VecDeque;

use crate::shape::node::{Count, Kind, Node, NodeId, Numeric};
use crate::shape::rules::compare;

/// The way from a node to a part that it needs. A union's branch is at the union's own place.
#[derive(Clone, Copy)]
enum Edge<'a> {
    Field(&'a str),
    Item(usize),
    Branch,
}

/// If no value fits the first of `nodes`, the path to a place in it where none can stand.
pub(super) fn find(nodes: &[Node]) -> Option<Vec<String>> {
    let mut dead: VecDeque<_> = (0..nodes.len()).filter(|&id| is_empty(&nodes[id].kind)).collect();
    if dead.is_empty() {
        return None;
    }
    let mut dependents = vec![Vec::new(); nodes.len()];
    for (id, node) in nodes.iter().enumerate() {
        for (step, NodeId(part)) in needs(&node.kind) {
            dependents[part].push((id, step));
        }
    }
    // How many of its parts each node can lose.
    let lives = nodes.iter().map(|node| match &node.kind {
        Kind::Union(union) => union.branches.len(),
        kind => usize::from(!is_empty(kind)),
    });
    let (mut lives, mut causes) = (lives.collect::<Vec<_>>(), vec![None; nodes.len()]);
    // Breadth first, so that a union blames the branch that fits furthest.
    while let Some(part) = dead.pop_front() {
        for &(id, step) in &dependents[part] {
            if lives[id] == 1 {
                causes[id] = Some((step, part));
                dead.push_back(id);
            }
            lives[id] = lives[id].saturating_sub(1);
        }
    }
    let steps = std::iter::successors(causes[0], |&(_, part)| causes[part]);
    let keys = steps.filter_map(|(step, _)| match step {
        Edge::Field(name) => Some(name.to_owned()),
        Edge::Item(index) => Some(index.to_string()),
        Edge::Branch => None,
    });
    (lives[0] == 0).then(|| keys.collect())
}

fn needs(kind: &Kind) -> Vec<(Edge<'_>, NodeId)> {
    match kind {
        Kind::Object(object) => {
            let required = object.fields.iter().filter(|field| field.required);
            required.map(|field| (Edge::Field(&field.name), field.node)).collect()
        }
        Kind::List(list) => {
            let items = list.prefix.iter().chain([&list.rest]).take(list.length.min);
            items.enumerate().map(|(index, &id)| (Edge::Item(index), id)).collect()
        }
        Kind::Union(union) => union.branches.iter().map(|&id| (Edge::Branch, id)).collect(),
        _ => Vec::new(),
    }
}

/// Whether a node's own constraints leave no value, whatever its parts are.
fn is_empty(kind: &Kind) -> bool {
    let is_crossed = |count: Count| !count.admits(count.min);
    match kind {
        Kind::Never => true,
        Kind::Number(Numeric { min: Some(min), max: Some(max), .. }) => {
            match compare(&min.limit, &max.limit) {
                Ordering::Equal => min.exclusive || max.exclusive,
                order => order.is_gt(),
            }
        }
        Kind::String(text) => is_crossed(text.length),
        Kind::List(list) => is_crossed(list.length),
        Kind::Object(object) => is_crossed(object.size),
        _ => false,
    }
}
