//! Constraints are enforced locally, with the meaning that JSON Schema gives them.

use contract_reader::read;
use serde_json::{Value, json};

use crate::random::{Random, oracle};
use crate::types::{Constrained, Formats};
use crate::{answer, compile, read_by};

#[test]
fn a_repaired_value_fits_only_one_branch_of_a_one_of() {
    let object = json!({ "properties": { "count": { "type": "integer" } }, "required": ["count"] });
    let either = json!({ "oneOf": [object, {
        "properties": { "count": { "type": "integer", "maximum": 5 } },
        "propertyNames": { "const": "count" },
        "additionalProperties": true,
    }] });
    assert!(answer(&either, &json!({ "Count": 3 })).is_err());
    assert_eq!(answer(&either, &json!({ "Count": 7 })).unwrap(), json!({ "count": 7 }));

    let number = json!({ "oneOf": [{ "type": "integer" }, { "type": "number" }] });
    assert!(answer(&number, &json!(1.0)).is_err());
    assert_eq!(answer(&number, &json!("1.5")).unwrap(), 1.5);
}

#[test]
fn random_schemas_and_values_agree_with_the_jsonschema_crate() {
    let (mut valid, mut invalid) = (0, 0);
    // The later seeds give values that fit two branches of a `oneOf`.
    for seed in (0..1500).chain([2554, 5969, 6621]) {
        let is_explicit = seed % 3 > 0;
        let mut random = Random::new(seed, is_explicit);
        random.has_conditions = (600..1500).contains(&seed);
        let document = random.document();
        let (judge, compiled) = (oracle(&document), compile(&document));
        if let Err(error) = &compiled {
            assert!(error.to_string().contains("allows no value"), "{seed}: {error}");
        }
        for value in (0..20).map(|_| random.value(&document)) {
            let is_valid = judge.is_valid(&value);
            *if is_valid { &mut valid } else { &mut invalid } += 1;
            match compiled.as_ref().ok().and_then(|shape| read_by(shape, &value).ok()) {
                // An invalid value may be repaired, but only into a valid one.
                Some(read) => {
                    assert!(judge.is_valid(&read), "{seed}: {value} as {read} in {document}");
                }
                // The reader also refuses a struct that has other keys and none of its own.
                None => assert!(!(is_valid && is_explicit), "{seed}: {value} in {document}"),
            }
        }
    }
    assert!(valid > 3000 && invalid > 3000, "{valid} and {invalid}");
}

#[test]
fn each_broken_constraint_of_a_derived_type_is_a_violation() {
    let good = r#"{"code": "AB-1", "ratio": 1.5, "counts": [1, 2], "sizes": [], "step": -1}"#;
    read::<Constrained>(good).unwrap();
    let bad = r#"{"code": "ab-1", "ratio": 1.6, "counts": [1, 0], "sizes": ["small", "small"], "step": 0}"#;
    let violations = read::<Constrained>(bad).unwrap_err();
    let places: Vec<_> =
        violations.iter().map(|v| v.pointer().split('/').nth(1).unwrap()).collect();
    assert_eq!(places, ["code", "ratio", "counts", "sizes", "step"]);
}

#[test]
fn a_derived_format_takes_what_its_type_takes() {
    let id = "67E5504410B1426F9247BB680E5FE0C8";
    let reply = |day| json!({"day": day, "id": id, "site": "https://example.com/é"}).to_string();
    read::<Formats>(&reply("2024-2-9")).unwrap();
    assert_eq!(read::<Formats>(&reply("2023-02-29")).unwrap_err().iter().count(), 1);
}

#[test]
fn edges_of_the_keywords() {
    let format = |name| json!({"type": "string", "format": name});
    let cases: [(Value, Value, Value); 15] = [
        (json!({"multipleOf": 0.01}), json!(19.99), json!(19.995)),
        (json!({"maximum": 9_007_199_254_740_992.0}), json!(1_u64 << 53), json!((1_u64 << 53) + 1)),
        (json!({"minimum": 1, "exclusiveMinimum": true}), json!(2), json!(1)),
        (json!({"maxLength": 2}), json!("😀😀"), json!("abc")),
        (json!({"pattern": r"^\d$"}), json!("7"), json!("٧")),
        (json!({"pattern": r"^[\w-.]+$"}), json!("a-b.c"), json!("a b")),
        (json!({"type": "integer", "nullable": true}), json!(null), json!("x")),
        (json!({"items": [{"const": 1}], "additionalItems": false}), json!([1]), json!([1, 1])),
        (
            json!({"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": {"const": 1}}),
            json!({"a": 2, "b": 1}),
            json!({"b": 2}),
        ),
        (format("date-time"), json!("2024-02-29T12:00:00Z"), json!("2024-02-29T25:00:00Z")),
        (format("duration"), json!("PT1H30M"), json!("PT")),
        (format("email"), json!("a.b@example.com"), json!("a..b@example.com")),
        (format("ipv4"), json!("10.0.0.1"), json!("10.0.0.256")),
        (format("uri"), json!("https://example.com/a%20b"), json!("example.com")),
        (format("uuid"), json!("67e55044-10b1-426f-9247-bb680e5fe0c8"), json!("67e55044")),
    ];
    for (json, good, bad) in cases {
        assert_eq!(answer(&json, &good).unwrap(), good, "{json}");
        assert!(answer(&json, &bad).is_err(), "{bad} in {json}");
    }
}

#[test]
fn a_remedy_says_what_a_format_lacks() {
    let cases = [
        ("date-time", "2025-06-01T10:00:00", "lacks its offset"),
        ("date-time", "2025-06-01T10:00", "lacks its seconds and its offset"),
        ("date-time", "2025-06-01", "lacks the time of day"),
        ("date-time", "2025-06-31T10:00:00Z", "no such day"),
        ("time", "10:00:00", "lacks its offset"),
        ("date", "2025-06", "lacks the day"),
        ("date", "2025-06-01T10:00:00Z", "the date alone"),
        ("date", "1 June", "as 2025-03-14 is written"),
        ("uri", "acme.org/x", "lacks its scheme"),
        ("email", "ada", "lacks the @"),
        ("duration", "2H", "lacks its leading P"),
    ];
    for (format, text, hint) in cases {
        let json = json!({"type": ["string", "null"], "format": format});
        let violations = answer(&json, &json!(text)).unwrap_err();
        let rule = violations[0].rule();
        assert!(rule.contains(hint) && !rule.contains(&format!(" {text} ")), "{text}: {rule}");
    }
    let violations = read::<Vec<chrono::DateTime<chrono::Utc>>>(r#"["2025-06-01 10:00:00"]"#);
    assert!(violations.unwrap_err()[0].rule().contains("lacks its offset"));
}
