//! Asking for a few changes to a large answer, and merging them in.

use std::collections::HashSet;
use std::mem::discriminant;
use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;
use serde_json::value::RawValue;

use super::edit::{Document, NoSuchPlace};
use super::listing;
use crate::reader::{Reader, Reading};
use crate::{Repair, Shape, Violation, Violations, excerpt};

/// Below this many bytes, explaining a patch costs what it would save.
const LARGE_ANSWER: usize = 400;
const FEW_PLACES: usize = 16;
/// The one key of a patch that is not a pointer.
const REMOVE: &str = "remove";

/// Any patch at all. Its values are judged once they are merged.
static ANY_PATCH: LazyLock<Shape> = LazyLock::new(|| {
    let schema = schemars::json_schema!({
        "type": "object",
        "properties": { REMOVE: { "type": "array", "items": { "type": "string" } } },
        "patternProperties": { "^/": true },
        "additionalProperties": false,
        "minProperties": 1,
    });
    Shape::new(&schema).unwrap_or_else(|_| Shape::any())
});

/// A rejected answer that is worth keeping, and what may be changed in it.
pub(super) struct Patch {
    draft: String,
    parsed: Value,
    /// The places that must change, and their shape. `None` after a failed check, whose pointer
    /// says only where the fault shows, so that anything may.
    only: Option<(IndexSet<String>, Shape)>,
}

/// What a reply to a remedy turned out to be.
pub(crate) enum Merged {
    /// A whole answer.
    Whole,
    /// A patch, and this is the answer with it merged in.
    Patched(Patched),
    /// Neither, and this is why.
    Broken(Violations),
}

/// An answer with a patch merged in.
pub(crate) struct Patched {
    pub(crate) answer: String,
    /// What the reader put right in the patch.
    pub(crate) repairs: Vec<Repair>,
}

impl Patch {
    /// `None` if it is better to ask for the whole answer.
    pub(super) fn plan(shape: &Shape, draft: &str, violations: &Violations) -> Option<Self> {
        if draft.len() < LARGE_ANSWER {
            return None;
        }
        let parsed: Value = serde_json::from_str(draft).ok()?;
        if !(parsed.is_object() || parsed.is_array()) || holds(&parsed, &looks_like_patch) {
            return None;
        }
        let places: IndexSet<&str> = violations.iter().map(Violation::pointer).collect();
        if places.len() > FEW_PLACES {
            return None;
        }
        let only = if violations.iter().all(|violation| violation.check().is_some()) {
            None
        } else {
            let places = replaceable(&parsed, &places, draft.len())?;
            let shape = shape.patch(&parsed, &places)?;
            Some((places.into_iter().map(String::from).collect(), shape))
        };
        Some(Self { draft: draft.to_owned(), parsed, only })
    }

    /// What the reply must be. A patch that may change anything fits no provider's native schema.
    pub(super) fn shape(&self) -> Option<Shape> {
        self.only.as_ref().map(|(_, shape)| shape.clone())
    }

    /// The violations, each with the item that it is in, since models miscount long lists.
    pub(super) fn listing(&self, violations: &Violations) -> String {
        listing::list(violations, |violation| {
            let parent = violation.pointer().rsplit_once('/').map(|(parent, _)| parent);
            let item = parent.filter(|p| !p.is_empty()).and_then(|p| self.parsed.pointer(p));
            let item = item.filter(|item| item.is_object());
            let item = item.map(|item| format!(", in {}", excerpt(&item.to_string(), 160)));
            listing::found(violation) + &item.unwrap_or_default()
        })
    }

    pub(super) fn instruction(&self) -> String {
        match &self.only {
            Some((_, shape)) => format!(
                "Reply with only the corrected values, keyed by JSON Pointer, in JSON of this \
                 type:\n{}",
                shape.notation()
            ),
            None => format!(
                "The cause may lie elsewhere than where it shows. Reply with only your changes, as \
                 one JSON object from JSON Pointer to new value. Indexes start at 0, a pointer that \
                 ends in /- appends to a list, and \"{REMOVE}\" takes a list of pointers to delete. \
                 If much must change, give the whole answer instead."
            ),
        }
    }

    /// `None` if the reply is no patch.
    pub(super) fn merge(&self, reader: &Reader, reply: &str) -> Option<Merged> {
        let Reading { value: patch, repairs, .. } =
            reader.with_shape(ANY_PATCH.clone()).read_json(reply).ok()?;
        Some(match self.apply(&patch).ok()? {
            Ok(answer) => Merged::Patched(Patched { answer, repairs }),
            Err(violations) => Merged::Broken(violations),
        })
    }

    /// Whether `answer`, which is no patch, is the whole answer and not only its changed parts.
    pub(super) fn is_replaced_by(&self, answer: &str) -> bool {
        // Only a check can have asked for less.
        let may_shrink = self.only.is_none();
        serde_json::from_str(answer).is_ok_and(|answer: Value| {
            discriminant(&answer) == discriminant(&self.parsed)
                && !looks_like_patch(&answer)
                && !is_abridged(&self.parsed, &answer, may_shrink)
        })
    }

    fn apply(&self, patch: &str) -> serde_json::Result<Result<String, Violations>> {
        let changes: IndexMap<String, &RawValue> = serde_json::from_str(patch)?;
        let mut document = Document::Text(serde_json::from_str(&self.draft)?);
        let mut faults = Violations::new();
        // A patch's keys are the reply's text.
        let mut fault =
            |pointer: &str, rule: &str| faults.push(Violation::new(rule).under(pointer, "/*"));
        if let Some((places, _)) = &self.only {
            for place in places.iter().filter(|place| !changes.contains_key(*place)) {
                fault(place, "the patch must give a value for this place");
            }
            for place in changes.keys().filter(|place| !places.contains(*place)) {
                fault(place, "the patch must not change this place");
            }
        }
        let nowhere = "the answer has no such place, or the patch changes it twice";
        for (pointer, value) in changes.iter().filter(|(key, _)| *key != REMOVE) {
            document.set(pointer, value).unwrap_or_else(|NoSuchPlace| fault(pointer, nowhere));
        }
        let removed =
            changes.get(REMOVE).map(|list| serde_json::from_str::<Vec<String>>(list.get()));
        for pointer in removed.transpose()?.unwrap_or_default() {
            document.remove(&pointer).unwrap_or_else(|NoSuchPlace| fault(&pointer, nowhere));
        }
        let merged = serde_json::to_string(&document)?;
        Ok(faults.into_result().map(|()| merged))
    }
}

fn looks_like_patch(value: &Value) -> bool {
    value.as_object().is_some_and(|o| o.keys().any(|key| key.starts_with('/') || key == REMOVE))
}

/// Whether `new` lacks half the members of `old`, or of a list or object in it. If it `may_shrink`,
/// it passes where the members that it keeps are unchanged, since those are no corrections.
fn is_abridged(old: &Value, new: &Value, may_shrink: bool) -> bool {
    let lacks_half = |old: usize, new: usize, is_unchanged: &dyn Fn() -> bool| {
        old > 0 && new * 2 <= old && !(may_shrink && new > 0 && is_unchanged())
    };
    match (old, new) {
        (Value::Array(old), Value::Array(new)) => lacks_half(old.len(), new.len(), &|| {
            let old: HashSet<_> = old.iter().collect();
            new.iter().all(|item| old.contains(item))
        }),
        (Value::Object(old), Value::Object(new)) => {
            let is_unchanged = || new.iter().all(|(key, value)| old.get(key) == Some(value));
            lacks_half(old.len(), new.len(), &is_unchanged)
                || old.iter().any(|(key, old)| {
                    is_abridged(old, new.get(key).unwrap_or(&Value::Null), may_shrink)
                })
        }
        (Value::Array(old), Value::Null) => !old.is_empty(),
        _ => false,
    }
}

/// The outermost of `places`, if they are a small part of the answer and hold no list, which a new
/// value could shorten.
fn replaceable<'p>(
    answer: &Value,
    places: &IndexSet<&'p str>,
    size: usize,
) -> Option<Vec<&'p str>> {
    let is_inside =
        |inner: &str, outer| inner.strip_prefix(outer).is_some_and(|s| s.starts_with('/'));
    let outermost = places.iter().filter(|place| !places.iter().any(|&p| is_inside(place, p)));
    let outermost: Vec<&str> = outermost.copied().collect();
    let old_values = || outermost.iter().filter_map(|place| answer.pointer(place));
    let is_list = |value: &Value| value.as_array().is_some_and(|items| !items.is_empty());
    let is_small = old_values().map(|value| value.to_string().len()).sum::<usize>() * 2 < size;
    (is_small && !old_values().any(|value| holds(value, &is_list))).then_some(outermost)
}

/// Whether `value`, or anything in it, passes `test`.
fn holds(value: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
    test(value)
        || match value {
            Value::Array(items) => items.iter().any(|item| holds(item, test)),
            Value::Object(entries) => entries.values().any(|entry| holds(entry, test)),
            _ => false,
        }
}
