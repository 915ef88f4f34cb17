//! A tool's parameters as a plain object, which is all that providers take at the top.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::lower;
use super::subset::TOOL;
use crate::Shape;
use crate::shape::node::{Field, Kind, NodeId, Object, Others, Selection, Union, add};

/// One of these at the top fails a whole request to Anthropic or Chat Completions.
const REFUSED_AT_TOP: [&str; 7] = ["$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const"];

/// A tool's own schema, with the keys that providers insist on and without those that some refuse.
pub(in crate::shape) fn parameters(shape: &Shape) -> Value {
    let mut parameters = json!({"type": "object", "properties": {}});
    let is_plain = REFUSED_AT_TOP.iter().all(|keyword| shape.schema().get(keyword).is_none());
    let flattened;
    let schema = if is_plain {
        shape.schema()
    } else {
        flattened = flatten(shape);
        &flattened
    };
    for (key, value) in schema.as_object().into_iter().flatten() {
        if !matches!(key.as_str(), "type" | "$schema" | "title") {
            parameters[key] = value.clone();
        }
    }
    parameters
}

/// One object for all that the root may be. What that leaves unsaid is in its description.
fn flatten(shape: &Shape) -> Value {
    let alternatives = shape.alternatives(&[shape.root()], |_| None);
    let kinds = || alternatives.iter().map(|&id| &shape.node(id).kind);
    let objects: Vec<_> = kinds().filter_map(Kind::as_object).collect();
    let has_other_objects = kinds().any(|kind| matches!(kind, Kind::Any | Kind::Literals(_)));
    let lowered = if has_other_objects { None } else { lower(&join(shape, &objects), &TOOL) };

    let root = shape.node(shape.root());
    let says_all =
        lowered.is_some() && root.kind.as_object().is_some() && root.conditions.is_empty();
    let mut schema = lowered.unwrap_or_else(|| json!({}));
    if !says_all {
        schema["description"] = format!("The arguments must be: {}", shape.notation()).into();
    } else if let Some(doc) = &root.doc {
        schema["description"] = doc.as_str().into();
    }
    schema
}

/// `{kind: "a", x: X} | {kind: "b", y: Y}` becomes `{kind: "a" | "b", x?: X, y?: Y}`.
fn join(shape: &Shape, objects: &[&Object]) -> Shape {
    let mut by_name = IndexMap::<&str, Vec<&Field>>::new();
    for field in objects.iter().flat_map(|object| &object.fields) {
        by_name.entry(&field.name).or_default().push(field);
    }
    let mut nodes = shape.0.nodes.clone();
    let any = add(&mut nodes, Kind::Any);
    let maps: Vec<_> = objects.iter().filter(|object| object.entries().next().is_some()).collect();
    let mut fields = Vec::new();
    for (name, namesakes) in by_name {
        let mut branches: Vec<NodeId> = namesakes.iter().map(|field| field.node).collect();
        // In a variant that is a map, the same key may be an entry.
        if maps.iter().any(|map| map.field(name).is_none()) {
            branches.push(any);
        }
        let node = match branches[..] {
            [only] => only,
            _ => add(&mut nodes, Kind::Union(Union::new(branches, Selection::Any))),
        };
        fields.push(Field {
            required: namesakes.len() == objects.len() && namesakes.iter().all(|it| it.required),
            doc: namesakes.iter().find_map(|field| field.doc.clone()),
            ..Field::required(name, node)
        });
    }
    let joined = match objects {
        [only] => Object::clone(only),
        _ => Object::new(fields, Others::Ignored),
    };
    let root = add(&mut nodes, Kind::Object(joined));
    Shape::assemble(Value::Null, nodes, root)
}
