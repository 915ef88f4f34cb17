//! An answer inside an object or a list that the type does not have.

use crate::reader::fit::place::member;
use crate::reader::fit::{Fit, Guide, names};
use crate::reader::tape::{Form, Value};
use crate::reader::words;
use crate::shape::node::{Kind, NodeId};

const MAX_WRAPPERS: usize = 3;

/// Whether `key` is the one that a provider puts the answer under, since it needs an object at the
/// root and the type is none.
pub(in crate::reader) fn is_providers(guide: Guide<'_>, key: &str) -> bool {
    key == "value" && !matches!(guide.kind(guide.shape.root()), Kind::Object(_) | Kind::Any)
}

/// The value that `outer` is or holds for the shape's root, and how it fits.
pub(super) fn unwrap<'t>(guide: Guide<'_>, outer: Value<'t>) -> (Value<'t>, Fit) {
    let root = guide.shape.root();
    let mut best = (outer, guide.fit(outer, root));
    let mut inner = outer;
    if outer.form() == Form::Object
        && outer.len() == 1
        && let Some((_, value)) = outer.entries().find(|(key, _)| is_providers(guide, key.text()))
    {
        let fit = guide.fit(value, root);
        if fit.is_sound() || !best.1.is_sound() {
            (best, inner) = ((value, fit), value);
        }
    }
    for _ in 0..MAX_WRAPPERS {
        let Some(value) = (!best.1.is_sound()).then(|| payload(guide, inner)).flatten() else {
            break;
        };
        let fit = guide.fit(value, root);
        // One word is no sign of a list, and a map's faults may as well be the outer one's.
        if fit.wraps(value) && !value.is_container() {
            break;
        }
        let is_closer = match value.form() {
            Form::Object => value.entries().any(|(key, _)| knows(guide, root, key.text())),
            _ => !fit.rejects_whole(value),
        };
        if fit.is_sound() || is_closer && !fit.rejects_whole(value) {
            best = (value, fit);
        }
        inner = value;
    }
    best
}

/// The one member that can be the answer.
fn payload<'t>(guide: Guide<'_>, outer: Value<'t>) -> Option<Value<'t>> {
    let payload = match outer.form() {
        Form::List => only(outer.items()),
        Form::Object if is_wrapper(guide, outer) => {
            only(members(outer).map(|(_, value)| value)).or_else(|| main_member(guide, outer))
        }
        _ => None,
    };
    // `{}` fits any map, and any struct of optional fields, so it shows nothing.
    payload.filter(|value| value.form() != Form::Object || value.len() > 0)
}

fn members(object: Value<'_>) -> impl Iterator<Item = (Value<'_>, Value<'_>)> {
    object.entries().filter(|(key, _)| !is_aside(key.text()))
}

/// Whether `object` is neither a faulty answer nor word that there is none.
fn is_wrapper(guide: Guide<'_>, object: Value<'_>) -> bool {
    let root = guide.shape.root();
    let complains = |key, value: Value<'_>| {
        words::COMPLAINTS.has(key) && value.form() != Form::Null && value.text() != "false"
    };
    // A map takes any key, so only a lone entry that it cannot hold is no entry.
    let is_lone = members(object).count() == 1;
    let is_entry = |(key, value): (Value<'_>, _)| {
        member(guide, root, key.text())
            .is_some_and(|(_, node)| !is_lone || guide.fit(value, node).is_sound())
    };
    !object
        .entries()
        .any(|(key, value)| knows(guide, root, key.text()) || complains(key.text(), value))
        && !members(object).any(is_entry)
}

/// Of several members, the only variant or the only container.
fn main_member<'t>(guide: Guide<'_>, object: Value<'t>) -> Option<Value<'t>> {
    let root = guide.shape.root();
    let values = members(object).map(|(_, value)| value);
    // Beside a list, what would do as one of its items may be one.
    let could_be_item = |(key, value): (Value<'_>, Value<'_>), item| {
        !matches!(key.text(), "comment" | "message" | "note" | "notes" | "status")
            && !value.is_container()
            && guide.fit(value, item).is_exact()
    };
    match guide.kind(root) {
        Kind::Literals(_) => only(values.filter(|&value| guide.fit(value, root).is_sound())),
        Kind::List(list) if members(object).any(|entry| could_be_item(entry, list.rest)) => None,
        _ => only(values.filter(|value| value.is_container())),
    }
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}

/// Whether `key` is a field of the type, or of its items or variants.
pub(in crate::reader) fn knows(guide: Guide<'_>, node: NodeId, key: &str) -> bool {
    fn search(guide: Guide<'_>, node: NodeId, key: &str, is_item: bool) -> bool {
        match guide.kind(node) {
            Kind::Object(object) => names::field(object, key).is_some(),
            Kind::Union(union) => union.branches.iter().any(|&id| search(guide, id, key, is_item)),
            Kind::List(list) => !is_item && search(guide, list.rest, key, true),
            _ => false,
        }
    }
    search(guide, node, key, false)
}

/// Whether a key's value describes the answer, as in an echoed schema, and so is not the answer.
pub(in crate::reader) fn is_aside(key: &str) -> bool {
    words::DESCRIPTIONS.has(key) || words::COMPLAINTS.has(key)
}

/// Whether `value` is a JSON Schema.
pub(super) fn is_schema(value: Value<'_>) -> bool {
    value.form() == Form::Object
        && value.entries().any(|(key, value)| match key.text() {
            "type" => words::TYPES.has(value.text()),
            key => matches!(key, "$schema" | "$defs" | "anyOf" | "oneOf"),
        })
}
