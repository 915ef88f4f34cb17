//! A tool's parameters, which providers take only as a plain object.

use contract_reader::Shape;
use serde_json::{Value, json};

use crate::random::oracle;
use crate::shape;
use crate::types::{Internal, Item};

#[track_caller]
fn parameters(shape: &Shape) -> Value {
    let parameters: Value = serde_json::from_str(shape.tool_parameters().get()).unwrap();
    for keyword in ["$ref", "allOf", "anyOf", "oneOf", "not", "enum"] {
        assert!(parameters.get(keyword).is_none(), "{parameters}");
    }
    assert!(parameters["type"] == "object" && parameters["properties"].is_object());
    parameters
}

#[test]
fn a_plain_object_goes_as_it_was_written() {
    let shape = Shape::of::<Item>().unwrap();
    assert_eq!(parameters(&shape)["properties"], shape.schema()["properties"]);
}

#[test]
fn a_union_becomes_one_object_that_describes_its_variants() {
    let shape = Shape::of::<Internal>().unwrap();
    let parameters = parameters(&shape);
    assert_eq!(parameters["required"], json!(["type"]));
    assert!(parameters["description"].as_str().unwrap().ends_with(shape.notation()));
    let judge = oracle(&parameters);
    assert!(judge.is_valid(&json!({"type": "search", "query": "tea"})));
    assert!(judge.is_valid(&json!({"type": "stop", "why": "done"})));
    assert!(!judge.is_valid(&json!({"type": "sleep"})));
    assert!(!judge.is_valid(&json!({"type": "search", "query": 1})));
}

#[test]
fn what_the_schema_allows_is_allowed() {
    let node = json!({"properties": {"name": {"type": "string", "description": "Whose."}, "next": {"$ref": "#"}}, "required": ["name"]});
    let nested = json!({"name": "a", "next": {"name": "b"}});
    let cases = [
        (json!({"$ref": "#/$defs/n", "$defs": {"n": node}}), nested.clone()),
        (json!({"allOf": [node, {"properties": {"age": {"type": "integer"}}}]}), nested.clone()),
        (json!({"allOf": [node], "not": {"required": ["age"]}}), nested),
        (
            json!({"anyOf": [node, {"additionalProperties": {"type": "integer"}}]}),
            json!({"name": 1}),
        ),
        (json!({"oneOf": [node, {"const": {"a": 1}}]}), json!({"a": 1})),
    ];
    for (json, arguments) in cases {
        let parameters = parameters(&shape(&json));
        assert!(oracle(&parameters).is_valid(&arguments), "{parameters}");
        assert!(parameters.to_string().contains("Whose."), "{parameters}");
    }
}
