//! An answer inside an object or a list that the type does not have.

use crate::reader::fit::{Fit, Guide, names};
use crate::reader::tape::{Form, Value};
use crate::shape::node::{Kind, NodeId, Object, Others};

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
    let root = guide.shape.root();
    if outer.form() == Form::List {
        return outer.items().next().filter(|_| outer.len() == 1);
    }
    let says_so = |value: Value<'_>| value.form() != Form::Null && value.text() != "false";
    let disqualifies = |(key, value): (Value<'_>, Value<'_>)| {
        knows(guide, root, key.text()) || is_complaint(key.text()) && says_so(value)
    };
    if outer.form() != Form::Object || outer.entries().any(disqualifies) {
        return None;
    }
    let members = || {
        let entries = outer.entries().filter(|(key, _)| !is_aside(key.text()));
        entries.map(|(_, value)| value)
    };
    let payload = if members().count() == 1 {
        members().next()
    } else if let Kind::Literals(_) = guide.kind(root) {
        only(members().filter(|&value| guide.fit(value, root).is_sound()))
    } else {
        // Beside a map or a list, what would do as one of its members may be one.
        let member = match guide.kind(root) {
            Kind::List(list) => Some(list.rest),
            Kind::Object(Object { others: Others::Hold(node), .. }) => Some(*node),
            _ => None,
        };
        let could_belong = |value| member.is_some_and(|node| guide.fit(value, node).is_exact());
        let is_remark = |key| matches!(key, "comment" | "message" | "note" | "notes" | "status");
        let is_complete = !outer.entries().any(|(key, value)| {
            !(value.is_container() || is_aside(key.text()) || is_remark(key.text())) && could_belong(value)
        });
        only(members().filter(|value| value.is_container())).filter(|_| is_complete)
    };
    // `{}` fits any map, and any struct of optional fields, so it shows nothing.
    payload.filter(|value| value.form() != Form::Object || value.len() > 0)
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

fn is_complaint(key: &str) -> bool {
    const KEYS: [&str; 5] = ["error", "errors", "exception", "refusal", "error_message"];
    KEYS.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// Whether a key's value describes the answer, as in an echoed schema, and so is not the answer.
pub(in crate::reader) fn is_aside(key: &str) -> bool {
    const KEYWORDS: [&str; 17] = [
        "$defs",
        "$schema",
        "additionalProperties",
        "anyOf",
        "default",
        "description",
        "enum",
        "example",
        "examples",
        "explanation",
        "format",
        "maximum",
        "minimum",
        "reasoning",
        "required",
        "title",
        "type",
    ];
    KEYWORDS.contains(&key) || is_complaint(key)
}

/// Whether `value` is a JSON Schema.
pub(super) fn is_schema(value: Value<'_>) -> bool {
    const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];
    value.form() == Form::Object
        && value.entries().any(|(key, value)| match key.text() {
            "type" => TYPES.contains(&value.text()),
            key => matches!(key, "$schema" | "$defs" | "anyOf" | "oneOf"),
        })
}
