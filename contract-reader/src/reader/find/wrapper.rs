//! An answer inside an object or a list that the type does not have.
//!
//! A wrapper comes off only if it can say nothing but "here is the answer". Its key must be known,
//! since `{"skipped": […]}` holds records too, and every other member must be known to be harmless.

use super::{echo, label};
use crate::reader::fit::place::{member, narrow};
use crate::reader::fit::{Fit, Guide, names};
use crate::reader::tape::{Form, Value};
use crate::reader::words;
use crate::shape::node::{Kind, NodeId};

const MAX_WRAPPERS: usize = 3;

/// Whether `key` is the one that a provider puts the answer under, since it needs an object at the
/// root. It is not if `{"value": …}` could be a value of the type itself.
pub(in crate::reader) fn is_providers(guide: Guide<'_>, key: &str) -> bool {
    fn could_be_own(guide: Guide<'_>, node: NodeId) -> bool {
        match guide.kind(node) {
            Kind::Any => true,
            Kind::Object(object) => {
                member(guide, node, "value").is_some()
                    && object.fields.iter().all(|field| field.name == "value" || !field.required)
            }
            Kind::Union(union) => union.branches.iter().any(|&id| could_be_own(guide, id)),
            _ => false,
        }
    }
    let root = guide.shape.root();
    key == "value" && !matches!(guide.kind(root), Kind::Object(_)) && !could_be_own(guide, root)
}

/// Whether `key` is known to hold an answer.
pub(in crate::reader) fn is_known_key(guide: Guide<'_>, key: &str) -> bool {
    label::names_answer(guide, key) || words::COLLECTIONS.has(key)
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
        if best.1.is_sound() {
            break;
        }
        let Some((key, value)) = payload(guide, inner) else { break };
        if key.is_some_and(|key| !is_known_key(guide, key)) {
            break;
        }
        inner = value;
        let fit = guide.fit(value, root);
        // `{"count": 3}` is no list of one number.
        if fit.wraps(value) && !value.is_container() {
            break;
        }
        // Faults are told of the inner value only if that was plainly meant.
        let is_meant = value.form() != Form::Object || fields_in(guide, value) > 0;
        if fit.is_sound() || is_meant && !fit.rejects_whole(value) {
            best = (value, fit);
        }
    }
    best
}

/// The key that a struct would ignore, though the reply says nothing else. It may tell why:
/// `{"tags": [], "error": "unreadable"}`.
pub(super) fn excuse<'t>(guide: Guide<'_>, answer: Value<'t>) -> Option<Value<'t>> {
    let root = guide.shape.root();
    let is_struct =
        narrow(guide, root, Form::Object).is_some_and(|id| guide.shape.node(id).name.is_some());
    if answer.form() != Form::Object || !is_struct {
        return None;
    }
    let mut excuse = None;
    for (key, value) in answer.entries() {
        if words::NULL.has(value.text()) || value.len() == 0 && value.text().is_empty() {
            continue;
        }
        if member(guide, root, key.text()).is_some() {
            return None;
        }
        if !is_nothing(value) && !is_harmless(key.text(), value, 0) {
            excuse = Some(key);
        }
    }
    if fields_in(guide, answer) > 0 { excuse } else { None }
}

/// The one member of `outer` that can be the answer, with its key.
fn payload<'t>(guide: Guide<'_>, outer: Value<'t>) -> Option<(Option<&'t str>, Value<'t>)> {
    let root = guide.shape.root();
    let (key, value) = match outer.form() {
        Form::List => (None, only(outer.items())?),
        // With a field of the type, it is a faulty answer.
        Form::Object if fields_in(guide, outer) == 0 && !echo::is_schema(outer) => {
            let longest = outer.entries().map(|(_, value)| value.len()).max().unwrap_or(0);
            let is_harmless =
                |&(key, value): &(Value<'_>, _)| is_harmless(key.text(), value, longest);
            let (key, value) = only(outer.entries().filter(|entry| !is_harmless(entry)))?;
            // `{"reasoning": "The file is unreadable.", "answer": []}` reports a failure.
            let is_explained = outer.entries().any(|(key, _)| words::EXPLANATIONS.has(key.text()));
            if is_explained && is_nothing(value) {
                return None;
            }
            // A map takes any key, so only a lone entry that it cannot hold is no entry.
            let is_entry = |(_, node)| outer.len() > 1 || guide.fit(value, node).is_sound();
            if member(guide, root, key.text()).is_some_and(is_entry) {
                return None;
            }
            (Some(key.text()), value)
        }
        _ => return None,
    };
    // `{}` fits any map, and any struct of optional fields, so it shows nothing.
    let is_empty_object = value.form() == Form::Object && value.len() == 0;
    if is_empty_object { None } else { Some((key, value)) }
}

/// Whether a member beside the answer is known to be neither an answer nor a report of failure.
/// `items` is the length of the longest member.
fn is_harmless(key: &str, value: Value<'_>, items: usize) -> bool {
    let text = value.text();
    match (key, value.form()) {
        ("status", Form::String) => matches!(&*text.to_lowercase(), "ok" | "success"),
        ("success" | "ok", Form::Boolean) => text == "true",
        ("error" | "errors", form) => form == Form::Null || text == "false",
        ("count" | "total", Form::Number) => items > 0 && text.parse() == Ok(items),
        // `type` and `required` dress the answer as its schema.
        ("type", Form::String) => words::TYPES.has(text),
        ("required", Form::List) => true,
        ("confidence", Form::Number) => !is_nothing(value),
        (_, Form::String) => words::EXPLANATIONS.has(key),
        _ => false,
    }
}

fn is_nothing(value: Value<'_>) -> bool {
    value.len() == 0 && matches!(value.text(), "" | "null" | "false" | "0" | "0.0" | "-1")
}

/// How many of `value`'s keys are fields of the type.
fn fields_in(guide: Guide<'_>, value: Value<'_>) -> usize {
    if value.form() != Form::Object {
        return 0;
    }
    value.entries().filter(|(key, _)| has_field(guide, guide.shape.root(), key.text())).count()
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    match (all.next(), all.next()) {
        (Some(first), None) => Some(first),
        _ => None,
    }
}

/// Whether `key` is a field of the type, or of its items or variants.
pub(super) fn has_field(guide: Guide<'_>, node: NodeId, key: &str) -> bool {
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
