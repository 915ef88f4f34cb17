//! What holds for any reply.

use contract_reader::{Reader, Shape, read};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::corpus::cases;
use crate::dirt::{Bundle, bundle, spoil, surround, text};
use crate::table::reader;
use crate::types::{Answer, Filter, People, Review, Scores, Tree, Words, with_type};

#[test]
fn a_value_reads_back_equal_clean_or_spoiled() {
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let value = bundle(rng);
        let spoiled = spoil(rng, &json!(value));
        let pretty = serde_json::to_string_pretty(&value).unwrap();
        for reply in [json!(value).to_string(), pretty, surround(rng, &spoiled)] {
            match read::<Bundle>(&reply) {
                Ok(read) => assert_eq!(read, value, "{reply}"),
                Err(violations) => panic!("{violations}\n{:?}\n{reply}", violations[0].found()),
            }
        }
    }
}

#[test]
fn no_proper_prefix_of_an_object_or_list_reads() {
    fn check<T: Answer>(rng: &mut Rng, value: &T) {
        for json in [json!(value).to_string(), spoil(rng, &json!(value))] {
            for (end, _) in json.char_indices() {
                let prefix = &json[..end];
                assert!(read::<T>(prefix).is_err(), "{prefix}");
                assert!(read::<Value>(&format!("Here it is: {prefix}")).is_err(), "{prefix}");
            }
        }
    }
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let value = bundle(rng);
        check(rng, &value.tree);
        check(rng, &value.actions);
        check(rng, &value.scores);
        check(rng, &value.review.map(|review| review.tags).unwrap_or_default());
    }
}

#[test]
fn a_lost_or_extra_mark_never_changes_a_value() {
    fn check<T: Answer>(json: &str, wrong: &mut Vec<String>) {
        let value: T = serde_json::from_str(json).unwrap();
        for json in
            [json.to_owned(), serde_json::to_string_pretty(&value).unwrap(), json.replace('"', "'")]
        {
            for (at, _) in json.match_indices(['"', '\'', '{', '}', '[', ']', ',', ':']) {
                let (before, after) = json.split_at(at);
                let extras =
                    ["}", "]", "{", "[", &after[..1]].map(|extra| [before, extra, after].concat());
                for reply in extras.into_iter().chain([[before, &after[1..]].concat()]) {
                    let is_in_string = before.matches(['"', '\'']).count() % 2 == 1;
                    let is_text = is_in_string && reply.len() > json.len();
                    match read::<T>(&reply) {
                        Ok(other) if other != value && !is_text => {
                            wrong.push(format!("{reply} gave {other:?}"));
                        }
                        _ => {}
                    }
                }
            }
        }
    }
    let wrong = &mut Vec::new();
    check::<Filter>(r#"{"city": "Oslo", "max_price": 5.5, "pets": true}"#, wrong);
    check::<Words>(r#"["ash", "red oak", "elm"]"#, wrong);
    check::<Scores>(r#"{"a": 1, "b c": 2}"#, wrong);
    check::<People>(r#"[{"name": "A", "age": 1}, {"name": "B", "age": 2, "email": "b"}]"#, wrong);
    check::<Review>(r#"{"tags": ["a", "b"], "sentiment": "Neutral", "summary": "So so"}"#, wrong);
    check::<Tree>(
        r#"{"label": "a", "children": [{"label": "b", "children": []}, {"label": "c", "children": []}]}"#,
        wrong,
    );
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn numbers_are_what_serde_json_makes_them() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..20_000 {
        let sign = if rng.bool() { "-" } else { "" };
        let (whole, fraction) = (rng.u64(..) >> rng.u32(1..64), rng.u64(..) >> rng.u32(..64));
        let number = match rng.u8(..3) {
            0 => format!("[{sign}{whole}]"),
            1 => format!("[{sign}{whole}.{fraction}]"),
            _ => format!("[{sign}{whole}.{fraction}e{}]", rng.i32(-330..330)),
        };
        let text = |value: Value| value.to_string();
        assert_eq!(read(&number).ok().map(text), serde_json::from_str(&number).ok().map(text));
    }
}

#[test]
fn what_a_mangled_reply_reads_as_reads_back_the_same() {
    fn check<T: Answer>(reply: &str) {
        if let Ok(value) = read::<T>(reply) {
            let json = reader::<T>().read_json(reply).unwrap().value;
            assert_eq!(read::<T>(&json).ok(), Some(value), "{json} from {reply}");
        }
    }
    let rng = &mut Rng::with_seed(2);
    for case in cases() {
        for _ in 0..60 {
            let mut reply: Vec<char> = case.reply.chars().collect();
            for _ in 0..rng.usize(1..4) {
                let start = rng.usize(..=reply.len());
                let end = reply.len().min(start + rng.usize(..4));
                reply.splice(start..end, text(rng).chars().take(3));
            }
            with_type!(&*case.r#type, check(&String::from_iter(reply)));
        }
    }
}

fn schema(rng: &mut Rng, depth: usize) -> Value {
    let (low, high) = (rng.u8(..3), rng.u8(2..5));
    let inner = |rng: &mut Rng| schema(rng, depth - 1);
    match rng.u8(..if depth == 0 { 7 } else { 14 }) {
        0 => json!({ "type": "integer", "minimum": low, "exclusiveMaximum": high + 1 }),
        1 => json!({ "type": "number", "exclusiveMinimum": low, "multipleOf": 0.5 }),
        2 => json!({ "type": "string", "minLength": low, "maxLength": high }),
        3 => json!({ "type": ["string", "null"], "pattern": "^a" }),
        4 => json!({ "enum": ["a", "ab", 2, 2.5, null, [1], { "a": 1 }] }),
        5 => json!({ "type": "boolean" }),
        6 => json!({}),
        7 => {
            json!({ "type": "array", "items": inner(rng), "minItems": low, "uniqueItems": rng.bool() })
        }
        8 => json!({ "type": "array", "prefixItems": [inner(rng), inner(rng)], "maxItems": high }),
        9 => json!({
            "type": "object",
            "properties": { "a": inner(rng), "b": inner(rng) },
            "required": ["a"],
            "additionalProperties": rng.bool(),
        }),
        10 => json!({ "type": "object", "additionalProperties": inner(rng), "maxProperties": low }),
        11 => json!({
            "type": "object",
            "patternProperties": { "^a": inner(rng), "b$": inner(rng) },
            "propertyNames": { "maxLength": low + 1 },
        }),
        12 => json!({ "anyOf": [inner(rng), inner(rng)] }),
        _ => json!({ "oneOf": [inner(rng), inner(rng)] }),
    }
}

fn instance(rng: &mut Rng, depth: usize) -> Value {
    let word = |rng: &mut Rng| ["a", "ab", "b", "A", "", "2", "éééé", "true"][rng.usize(..8)];
    match rng.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i8(-1..5).into(),
        3 => (f64::from(rng.u8(..20)) / 4.0).into(),
        4 => word(rng).into(),
        5 | 6 => (0..rng.u8(..4)).map(|_| instance(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..3)).map(|_| (word(rng), instance(rng, depth - 1))).collect(),
    }
}

#[test]
fn constraints_agree_with_the_jsonschema_crate() {
    let mut accepted = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let schema =
            json!({ "type": "object", "properties": { "x": schema(rng, 2) }, "required": ["x"] });
        let oracle = jsonschema::validator_for(&schema).unwrap();
        let schema = schemars::Schema::try_from(schema).unwrap();
        let Ok(shape) = Shape::new(&schema) else { continue };
        let reader = Reader::new(shape);
        for _ in 0..40 {
            let given = json!({ "x": instance(rng, 2) });
            let outcome = reader.read::<Value>(&given.to_string()).map(|reading| reading.value);
            let context = format!("{given} gave {outcome:?} for {}", schema.as_value());
            assert!(outcome.is_ok() || !oracle.is_valid(&given), "{context}");
            assert!(outcome.iter().all(|value| oracle.is_valid(value)), "{context}");
            accepted += usize::from(outcome.is_ok());
        }
    }
    assert!((2000..14_000).contains(&accepted), "{accepted}");
}
