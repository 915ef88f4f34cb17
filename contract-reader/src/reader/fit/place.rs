//! Where in the shape a value belongs, as far as can be told without fitting it.

use super::{Guide, names};
use crate::reader::tape::Form;
use crate::shape::node::{Kind, NodeId};

/// The node within `node` that a container of this form belongs to. It is a union if the object's
/// keys are yet to tell.
pub(in crate::reader) fn narrow(guide: Guide<'_>, node: NodeId, form: Form) -> Option<NodeId> {
    match (guide.kind(node), form) {
        (Kind::Any, _) | (Kind::List(_), Form::List) | (Kind::Object(_), Form::Object) => {
            Some(node)
        }
        (Kind::Union(union), _) => {
            let mut branches = union.branches.iter().filter_map(|&id| narrow(guide, id, form));
            let first = branches.next()?;
            Some(if form == Form::Object && branches.next().is_some() { node } else { first })
        }
        _ => None,
    }
}

/// The name that `key` is shown by in an object of `node`, and the node of its value.
pub(in crate::reader) fn member<'a>(
    guide: Guide<'a>,
    node: NodeId,
    key: &'a str,
) -> Option<(&'a str, NodeId)> {
    match guide.kind(node) {
        Kind::Any => Some((key, node)),
        Kind::Union(union) => union.branches.iter().find_map(|&id| member(guide, id, key)),
        Kind::Object(object) => {
            if let Some(field) = names::field(object, key).map(|position| &object.fields[position])
            {
                return Some((&field.name, field.node));
            }
            Some((key, names::patterned(object, key).next().or(object.others.held())?))
        }
        _ => None,
    }
}

/// Whether a string here is text that may be shown as it grows, rather than a variant or a number.
pub(in crate::reader) fn is_free_text(guide: Guide<'_>, node: NodeId) -> bool {
    match guide.kind(node) {
        Kind::String(_) | Kind::Any => true,
        Kind::Union(union) => {
            let is_variant = |&id: &NodeId| matches!(guide.kind(id), Kind::Literals(_));
            !union.branches.iter().any(is_variant)
                && union.branches.iter().any(|&id| is_free_text(guide, id))
        }
        _ => false,
    }
}
