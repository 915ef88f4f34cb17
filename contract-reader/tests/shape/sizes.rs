//! Cost grows no faster than the schema. Allocated bytes stand for time, since they do not vary.

use allocation_counter::measure;
use contract_reader::Shape;
use serde_json::{Map, Value, json};

use crate::shape;
use crate::types::Invoice;

fn fields(count: usize, schema: impl Fn(usize) -> Value) -> Map<String, Value> {
    (0..count).map(|i| (format!("n{i}"), schema(i))).collect()
}

/// Each definition holds the next `uses` times.
fn chain(count: usize, uses: usize) -> Value {
    let next = |i| json!({"$ref": format!("#/$defs/n{}", i + 1)});
    let mut definitions = fields(count, |i| json!({"properties": fields(uses, |_| next(i))}));
    definitions.insert(format!("n{count}"), json!({"type": "string", "description": "The end."}));
    json!({"$ref": "#/$defs/n0", "$defs": definitions})
}

#[test]
fn compiling_and_writing_are_linear() {
    let families: [fn(usize) -> Value; 6] = [
        |n| json!({"properties": fields(n, |_| json!({"type": "string", "description": "Text."}))}),
        |n| {
            let labels = (0..n).map(|i| json!({"const": format!("v{i}"), "description": "One."}));
            json!({"oneOf": labels.collect::<Vec<_>>()})
        },
        |n| {
            let variants = (0..n).map(|i| {
                json!({"properties": {"kind": {"const": format!("v{i}")}}, "required": ["kind"]})
            });
            json!({"oneOf": variants.collect::<Vec<_>>()})
        },
        |n| {
            let labels = json!({"enum": (0..n).collect::<Vec<_>>()});
            json!({"properties": fields(n, |_| json!({"$ref": "#/$defs/l"})), "$defs": {"l": labels}})
        },
        |n| chain(n, 1),
        |n| chain(n, 2),
    ];
    for (i, family) in families.into_iter().enumerate() {
        let [small, large] = [family(500), family(5000)].map(|json| {
            let mut length = 0;
            let bytes = measure(|| length = shape(&json).notation().len()).bytes_total;
            (bytes, length)
        });
        assert!(large.0 < small.0 * 16 && large.1 < small.1 * 13, "{i}: {small:?}, {large:?}");
    }
}

#[test]
fn many_different_schemas_leak_nothing() {
    let used = measure(|| {
        for i in 0..20_000 {
            let label = format!("label-{i}");
            assert!(shape(&json!({"enum": [label]})).notation().contains(&label));
        }
    });
    assert!(used.bytes_current < 200_000, "{used:?}");
}

#[test]
fn a_type_is_compiled_once() {
    let first = Shape::of::<Invoice>().unwrap();
    let elsewhere = std::thread::spawn(Shape::of::<Invoice>).join().unwrap().unwrap();
    assert!(std::ptr::eq(first.notation(), elsewhere.notation()));
}
