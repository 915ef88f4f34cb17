//! The schemas that providers are sent.

use std::collections::BTreeMap;
use std::fmt::Debug;

use contract_reader::{Dialect, Shape};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::random::{Random, oracle};
use crate::types::*;
use crate::{compile, native, read_by, shape};

const PROVIDERS: [&str; 4] = ["openai", "anthropic", "gemini", "llamacpp"];

fn sent(provider: &str, json: &Value) -> Option<Value> {
    let dialect = match provider {
        "openai" => Dialect::OpenAiStrict,
        "anthropic" => Dialect::Anthropic,
        "gemini" => Dialect::Gemini,
        _ => Dialect::Grammar,
    };
    native(&shape(json), dialect)
}

fn of<T: JsonSchema>() -> Value {
    schemars::schema_for!(T).to_value()
}

/// Fails unless `schema` keeps to what the provider documents.
fn assert_in_subset(provider: &str, schema: &Value, is_root: bool) {
    let is_strict = matches!(provider, "openai" | "anthropic");
    let own = match provider {
        "openai" => "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf pattern maxItems",
        "anthropic" => "pattern",
        "gemini" => "minimum maximum maxItems",
        _ => {
            "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern \
            maxItems prefixItems"
        }
    };
    let common = "type enum format anyOf $ref $defs properties required additionalProperties items \
        minItems";
    let keywords = schema.as_object().expect("a schema is never a boolean");
    for keyword in keywords.keys() {
        assert!(own.split(' ').chain(common.split(' ')).any(|k| k == keyword), "{keyword}");
    }
    let forms = ["type", "anyOf", "$ref"].iter().filter(|form| keywords.contains_key(**form));
    assert_eq!(forms.count(), 1, "{schema}");
    assert!(schema.get("$ref").is_none() || (keywords.len() == 1 && schema["$ref"] != "#"));
    assert!(!(is_strict && is_root) || schema["type"] == "object");
    if let Some(fields) = schema["properties"].as_object() {
        assert!(!is_strict || schema["additionalProperties"] == false);
        assert!(
            provider != "openai" || schema["required"] == json!(fields.keys().collect::<Vec<_>>())
        );
    }
    if let Some(pattern) = schema["pattern"].as_str() {
        assert!(pattern.starts_with('^') && pattern.ends_with('$') && !pattern.contains(r"\d"));
    }
    assert!(provider != "anthropic" || schema["minItems"].as_u64() <= Some(1));
    assert!(provider != "gemini" || schema.get("enum").is_none() || schema["type"] == "string");

    let named = ["properties", "$defs"].map(|k| schema[k].as_object()).into_iter().flatten();
    let listed = ["anyOf", "prefixItems"].map(|k| schema[k].as_array()).into_iter().flatten();
    let others = schema.get("additionalProperties").filter(|others| !others.is_boolean());
    let inner = named.flat_map(Map::values).chain(listed.flatten());
    for inner in inner.chain(schema.get("items")).chain(others) {
        assert_in_subset(provider, inner, false);
    }
}

/// Lets fields be absent, where `OpenAI` would write null.
fn require_nothing(schema: &mut Value) {
    match schema {
        Value::Object(keywords) => {
            keywords.remove("required");
            keywords.values_mut().for_each(require_nothing);
        }
        Value::Array(schemas) => schemas.iter_mut().for_each(require_nothing),
        _ => {}
    }
}

#[test]
fn random_schemas_keep_to_each_subset_and_allow_every_valid_answer() {
    let mut checked = BTreeMap::<_, usize>::new();
    for seed in 0..250 {
        let mut random = Random::new(seed, true);
        let document = random.document();
        if compile(&document).is_err() {
            continue;
        }
        let judge = oracle(&document);
        let values: Vec<_> = (0..30).map(|_| random.value(&document)).collect();
        for provider in PROVIDERS {
            let Some(mut native) = sent(provider, &document) else { continue };
            assert_in_subset(provider, &native, true);
            if provider == "openai" {
                require_nothing(&mut native);
            }
            let (is_wrapped, native) =
                (native["properties"].get("value").is_some(), oracle(&native));
            for value in values.iter().filter(|value| judge.is_valid(value)) {
                let sent = if is_wrapped { json!({"value": value}) } else { value.clone() };
                assert!(native.is_valid(&sent), "{provider}, seed {seed}: {value} in {document}");
                *checked.entry(provider).or_default() += 1;
            }
        }
    }
    assert!(PROVIDERS.iter().all(|provider| checked[provider] > 1000), "{checked:?}");
}

#[test]
fn a_type_that_does_not_fit_is_asked_for_by_the_prompt_alone() {
    let deep =
        (0..11).fold(json!({"type": "string"}), |inner, _| json!({"properties": {"a": inner}}));
    let optional: Map<_, _> =
        (0..25).map(|i| (format!("f{i}"), json!({"type": "string"}))).collect();
    let cases = [
        (of::<Invoice>(), "openai anthropic gemini llamacpp"),
        (of::<Person>(), "openai anthropic gemini llamacpp"),
        (of::<Option<Internal>>(), "openai anthropic gemini llamacpp"),
        (of::<(External, Adjacent, Untagged)>(), "openai anthropic gemini llamacpp"),
        (of::<(Constrained, Formats, WithVariant)>(), "openai anthropic gemini llamacpp"),
        (of::<Tree>(), "openai llamacpp"),
        (of::<Expr>(), "openai llamacpp"),
        (of::<BTreeMap<u32, f64>>(), "gemini llamacpp"),
        (of::<WithMap>(), "gemini llamacpp"),
        (of::<Page<Value>>(), "gemini llamacpp"),
        (of::<Value>(), ""),
        (deep, "anthropic gemini llamacpp"),
        (json!({"properties": optional}), "openai gemini llamacpp"),
        (json!({"enum": (0..1001).collect::<Vec<_>>()}), "anthropic gemini llamacpp"),
        // Wrapped, `{"value": null}` would have two readings.
        (
            json!({"type": ["object", "null"], "properties": {"value": {"type": "null"}}}),
            "gemini llamacpp",
        ),
    ];
    for (json, expected) in cases {
        let mut fitting = Vec::new();
        for provider in PROVIDERS {
            if let Some(native) = sent(provider, &json) {
                assert_in_subset(provider, &native, true);
                fitting.push(provider);
            }
        }
        assert_eq!(fitting.join(" "), expected, "{json}");
    }
}

#[test]
fn fields_keep_their_order_and_their_names() {
    for provider in PROVIDERS {
        let native = sent(provider, &of::<Keywords>()).unwrap();
        let names: Vec<_> = native["properties"].as_object().unwrap().keys().collect();
        assert_eq!(names, ["title", "description", "type", "properties"]);
    }
}

#[test]
fn constraints_are_sent_where_they_are_understood() {
    let native = sent("openai", &of::<Constrained>()).unwrap();
    let expected = json!({
        "code": {"type": "string", "pattern": "^[A-Z]+-[0-9]{1,3}$"},
        "ratio": {"type": "number", "minimum": 0.5, "maximum": 1.5},
        "counts": {
            "type": "array",
            "items": {"type": "integer", "minimum": 1},
            "minItems": 2,
            "maxItems": 3,
        },
        "sizes": {"type": "array", "items": {"type": "string", "enum": ["small", "large"]}},
        "step": {"type": "integer"},
    });
    assert_eq!(native["properties"], expected);
}

#[test]
fn a_grammar_has_no_bound_that_it_cannot_take() {
    let cases = [
        (of::<u8>(), json!({"type": "integer", "minimum": 0, "maximum": 255})),
        (of::<u64>(), json!({"type": "integer", "minimum": 0})),
        (json!({"type": "integer", "minimum": 10_i64.pow(18)}), json!({"type": "integer"})),
        (json!({"type": "string", "maxLength": 100_000}), json!({"type": "string"})),
        (
            json!({"items": {"minLength": 3, "maxLength": 2}}),
            json!({"type": "array", "items": {"type": "string", "minLength": 3}}),
        ),
    ];
    for (json, expected) in cases {
        assert_eq!(sent("llamacpp", &json), Some(expected));
    }
}

#[test]
fn what_a_strict_schema_makes_a_model_write_is_read_back() {
    #[expect(clippy::needless_pass_by_value, reason = "each is written in place")]
    fn round_trip<T>(reply: Value, meant: Value)
    where
        T: DeserializeOwned + JsonSchema + PartialEq + Debug,
    {
        let shape = Shape::of::<T>().unwrap();
        assert_eq!(read_by::<T>(&shape, &reply).unwrap(), serde_json::from_value(meant).unwrap());
        let native = native(&shape, Dialect::OpenAiStrict).unwrap();
        assert!(oracle(&native).is_valid(&reply), "{reply} in {native}");
    }

    round_trip::<u32>(json!({"value": 7}), json!(7));
    round_trip::<Vec<Size>>(json!({"value": ["small"]}), json!(["small"]));
    round_trip::<Option<Item>>(json!({"value": null}), json!(null));
    round_trip::<Internal>(json!({"value": {"type": "stop"}}), json!({"type": "stop"}));
    let city = json!({"city": "Oslo"});
    round_trip::<Option<Filter>>(json!({"value": city}), city);
    round_trip::<Option<Filter>>(json!({"value": null}), json!(null));
    round_trip::<Renamed>(
        json!({"firstName": "A", "e-mail": "b", "retryCount": null}),
        json!({"firstName": "A", "e-mail": "b"}),
    );
    round_trip::<BTreeMap<Size, f64>>(json!({"large": null, "small": 1.5}), json!({"small": 1.5}));
}
