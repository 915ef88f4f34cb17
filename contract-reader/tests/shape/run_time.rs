//! Schemas that are known only at run time.

use serde_json::{Value, json};

use crate::{answer, compile, shape};

#[test]
fn a_violation_lists_what_is_allowed_on_one_line_of_bounded_length() {
    let labels = (0..1000).map(|i| json!({"const": format!("label-{i}"), "description": "A\nB"}));
    let variants = (0..1000).map(
        |i| json!({"properties": {"kind": {"const": format!("label-{i}")}}, "required": ["kind"]}),
    );
    let cases = [
        (json!({"oneOf": labels.collect::<Vec<_>>()}), json!("other")),
        (json!({"oneOf": variants.collect::<Vec<_>>()}), json!({"kind": "other"})),
    ];
    for (json, reply) in cases {
        let error = answer(&json, &reply).unwrap_err();
        let rule = error[0].rule();
        assert!(rule.contains(r#""label-0" | "label-1" | "#) && rule.contains(" more"), "{rule}");
        assert!(rule.len() < 1000 && !rule.contains('\n'), "{rule}");
    }
}

#[test]
fn what_cannot_be_enforced_is_refused_with_its_place() {
    let deep = (0..200).fold(json!({}), |inner, _| json!({"items": inner}));
    let cases = [
        (json!({"properties": {"a": {"divisibleBy": 2}}}), "`divisibleBy` at `#/properties/a`"),
        (json!({"contains": {}, "unevaluatedItems": false}), "`contains`"),
        (json!({"minimum": "3"}), "must be a number"),
        (json!({"type": "text"}), "`type`"),
        (json!({"pattern": "(a"}), "regular expression"),
        (json!({"$ref": "https://example.com/schema.json"}), "nothing is ever fetched"),
        (json!({"$ref": "#/$defs/missing"}), "`$ref`"),
        (json!({"anyOf": [{"$ref": "#"}]}), "leads in a circle"),
        (json!({"not": {"$ref": "#"}}), "leads in a circle"),
        (json!({"enum": []}), "allows no value"),
        (json!({"items": {"minLength": 3, "maxLength": 2}, "minItems": 1}), "no value at `/0`"),
        (deep, "levels deep"),
    ];
    for (json, expected) in cases {
        let error = compile(&json).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_slip_for_a_keyword_is_refused() {
    let cases = [
        ("maxlength", json!(3), "maxLength"),
        ("min_items", json!(1), "minItems"),
        ("minLenght", json!(1), "minLength"),
        ("minimun", json!(0), "minimum"),
        ("requierd", json!(["a"]), "required"),
        ("require", json!(["a"]), "required"),
        ("enums", json!(["a"]), "enum"),
        ("tpye", json!("string"), "type"),
        ("item", json!({}), "items"),
        ("propeties", json!({}), "properties"),
        ("additionalProperty", json!(false), "additionalProperties"),
        ("oneof", json!([{}]), "oneOf"),
        ("ref", json!("#/$defs/a"), "$ref"),
    ];
    for (slip, value, meant) in cases {
        let error = compile(&json!({slip: value})).unwrap_err().to_string();
        assert!(error.contains(&format!("write `{meant}`")), "{error}");
    }
}

#[test]
fn annotations_rule_nothing_out() {
    let json = json!({
        "examples": [1], "deprecated": true, "readonly": true, "x-widget": {"if": 1}, "id": "a",
        "javaType": "Foo", "note": {}, "cost": 3, "types": "see the manual", "_format": "date",
        "format": "iban", "contentSchema": {"type": "null"}, "$defs": {"unused": {"type": "text"}},
    });
    assert_eq!(answer(&json, &json!(2)).unwrap(), 2);
    assert_eq!(shape(&json!({"type": "string", "format": "iban"})).notation(), "string (iban)");
}

#[test]
fn references_lead_anywhere_in_the_document() {
    let small = json!({"type": "integer", "maximum": 5});
    let named = |keyword: &str, name: &str| json!({"a": {keyword: name, "allOf": [small]}});
    let cases = [
        json!({"$ref": "#/components/schemas/A", "components": {"schemas": {"A": small}}}),
        json!({"$ref": "#a", "$defs": named("$anchor", "a")}),
        json!({"$ref": "#a", "definitions": named("$id", "#a")}),
        json!({"$dynamicRef": "#a", "$defs": named("$dynamicAnchor", "a")}),
        json!({"$id": "http://h/x/s", "$ref": "http://h/x/s#/$defs/a", "$defs": {"a": small}}),
        json!({"$id": "http://h/x/s", "$ref": "../t", "$defs": named("$id", "http://h/t")}),
        json!({"$schema": "http://json-schema.org/draft-04/schema#", "$ref": "t", "definitions": named("id", "t")}),
        json!({"allOf": [{"$id": "t", "$ref": "#/$defs/a", "$defs": {"a": small}}], "$defs": {"a": {}}}),
        json!({"allOf": [{"$id": "/properties/t", "$ref": "#/$defs/a"}], "$defs": {"a": small}}),
    ];
    for json in cases {
        assert!(answer(&json, &json!(5)).is_ok() && answer(&json, &json!(6)).is_err(), "{json}");
    }
}

#[test]
fn patterns_have_the_syntax_of_javascript() {
    let cases = [
        (r"^(?!admin)\w+$", "ada", "admin1"),
        (r"^(?=.*\d)\b[a-z\d\s]+$", "a 1", "a b"),
        (r"^(a|b)\1$", "aa", "ab"),
        (r"^\${{.*}}$", "${{ x }}", "${ x }"),
        (r"^\uD83D\uDE00{2}$", "😀😀", "😀"),
        (r"^\p{Lu}\cI$", "É\t", "é\t"),
    ];
    for (pattern, good, bad) in cases {
        let json = json!({"items": {"pattern": pattern}});
        assert_eq!(answer(&json, &json!([good])).unwrap(), json!([good]));
        assert!(answer(&json, &json!([bad])).is_err(), "{pattern}");
    }
}

#[test]
fn a_match_that_cannot_be_decided_passes_for_neither_answer() {
    let (pattern, long) = ("(?=a)", "a".repeat(20_000));
    let cases: [(Value, Value); 3] = [
        (json!({"pattern": pattern}), json!(long)),
        (json!({"not": {"pattern": pattern}}), json!(long)),
        (json!({"patternProperties": {pattern: false}}), json!({&long: 1})),
    ];
    for (json, reply) in cases {
        assert!(answer(&json, &reply).unwrap_err()[0].rule().contains("too long"), "{json}");
    }
}
