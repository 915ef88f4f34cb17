//! `not`, `if`, `contains` and dependencies.

use contract_reader::Dialect;
use serde_json::{Value, json};

use crate::random::oracle;
use crate::{answer, native, shape};

fn payment() -> Value {
    json!({
        "properties": {"kind": {"enum": ["card", "cash"]}},
        "required": ["kind"],
        "if": {"properties": {"kind": {"const": "card"}}},
        "then": {"properties": {"digits": {"type": "integer"}}, "required": ["digits"]},
    })
}

#[test]
fn each_is_enforced() {
    let mut closed = payment();
    closed["unevaluatedProperties"] = false.into();
    let either =
        |i| json!({"anyOf": [{"required": [format!("a{i}")]}, {"required": [format!("b{i}")]}]});
    let keys = |count| (0..count).map(|i| (format!("a{i}"), 1)).collect::<Value>();
    let cases = [
        (payment(), json!({"kind": "cash"}), json!({"kind": "card"})),
        (closed, json!({"kind": "card", "digits": 1}), json!({"kind": "cash", "digits": 1})),
        (json!({"not": {"type": "string"}}), json!(1), json!("1")),
        (json!({"not": {"required": ["a", "b"]}}), json!({"a": 1}), json!({"a": 1, "b": 2})),
        (json!({"contains": {"const": 1}, "maxContains": 1}), json!([1, 2]), json!([1, 1.0])),
        (json!({"dependencies": {"a": ["b"]}}), json!({"b": 1}), json!({"a": 1})),
        (json!({"prefixItems": [{}], "unevaluatedItems": false}), json!([1]), json!([1, 2])),
        (json!({"enum": [[1], [2]], "items": {"maximum": 1}}), json!([1]), json!([2])),
        (
            json!({"items": {"anyOf": [{"not": {}}, {"type": "boolean"}]}}),
            json!([true]),
            json!([1]),
        ),
        // A test without a `type` lets a value of another type pass.
        (json!({"if": {"minimum": 5}, "then": {"const": 7}}), json!(3), json!("x")),
        // Too many to combine.
        (json!({"allOf": (0..30).map(either).collect::<Vec<_>>()}), keys(30), keys(29)),
    ];
    for (json, good, bad) in cases {
        assert!(oracle(&json).is_valid(&good) && !oracle(&json).is_valid(&bad), "{json}");
        assert_eq!(answer(&json, &good).unwrap(), good, "{json}");
        assert!(answer(&json, &bad).is_err(), "{bad} in {json}");
    }
    let draft_3 = json!({"properties": {"a": {"type": "any", "required": true}}});
    assert_eq!(answer(&draft_3, &json!({})).unwrap_err()[0].pointer(), "/a");
}

#[test]
fn a_repair_does_not_slip_past_one() {
    assert!(answer(&payment(), &json!({"Kind": "CARD"})).is_err());
    let read = answer(&payment(), &json!({"Kind": "CARD", "digits": 4}));
    assert_eq!(read.unwrap(), json!({"kind": "card", "digits": 4}));
}

#[test]
fn a_remedy_points_at_what_a_then_asks_for() {
    let violations = answer(&payment(), &json!({"kind": "card", "digits": "many"})).unwrap_err();
    assert_eq!(violations.to_string(), "- /digits: expected integer");
}

#[test]
fn the_prompt_shows_them() {
    assert_eq!(
        shape(&payment()).notation(),
        r#"{"kind": "card" | "cash"} (if {"kind"?: "card"} then {"digits": integer})"#
    );
    let json = json!({"items": {"type": ["integer", "string"], "not": {"maximum": 0}}, "contains": {"const": 1}});
    assert_eq!(
        shape(&json).notation(),
        "((string | integer) (not number (<= 0)))[] (with at least 1 item of 1)"
    );
}

#[test]
fn no_native_schema_forbids_the_keys_that_one_asks_for() {
    let shape = shape(&payment());
    assert_eq!(native(&shape, Dialect::OpenAiStrict), None);
    let grammar = native(&shape, Dialect::Grammar).unwrap();
    assert!(oracle(&grammar).is_valid(&json!({"kind": "card", "digits": 4})));
}

#[test]
fn tests_within_tests_are_not_tried_in_every_combination() {
    let next = json!({"properties": {"next": {"$ref": "#"}}});
    let json = json!({"type": "object", "allOf": [next], "if": next, "then": next, "else": next, "not": {"required": ["end"]}});
    let chain = |end| (0..100).fold(end, |inner, _| json!({"next": inner}));
    assert!(answer(&json, &chain(json!({}))).is_ok());
    assert!(answer(&json, &chain(json!({"end": 1}))).is_err());
}
