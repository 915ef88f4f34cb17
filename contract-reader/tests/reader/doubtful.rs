//! Replies that were written to defeat the reader, each with its type or schema and its input.

use std::collections::BTreeMap;
use std::sync::Arc;

use contract_reader::{Reader, Shape};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::corpus::Expect;
use crate::types::{Answer, Person, answers};

answers! {
    struct Item { sku: String, qty: u32 }
    struct Order { items: Vec<Item>, note: Option<String> }
    struct Code { code: String }
    struct Tags { tags: Vec<String> }
    struct Verdict { safe: bool, reason: String }
    enum Mood { Positive, Negative, Neutral }
    #[serde(untagged)]
    enum Intent { Search { query: Option<String> }, Refund { order: u32 } }
    #[serde(untagged)]
    enum Contact { Basic { name: String }, Full { name: String, email: String } }
    #[serde(tag = "kind")]
    enum Ship { Post { days: u8 }, Pickup }
    struct Parcel { id: u32, #[serde(flatten)] ship: Option<Ship> }
}

#[derive(Deserialize)]
struct Case {
    id: String,
    r#type: Option<String>,
    schema: Option<schemars::Schema>,
    input: Option<String>,
    reply: String,
    expect: Expect,
}

/// What the reply reads as. If it is read, a stream of single characters must end in the same.
fn outcome<T: Answer>(case: &Case) -> Result<Value, String> {
    let shape = case.schema.as_ref().map_or_else(Shape::of::<T>, Shape::new);
    let mut reader = match case.r#type.as_deref() {
        Some("String") => Reader::plain_text(),
        _ => Reader::new(shape.map_err(|error| error.to_string())?),
    };
    if let Some(input) = &case.input {
        reader = reader.with_input(Arc::new(input.clone()));
    }
    let mut stream = reader.stream();
    for c in case.reply.chars() {
        stream.push(c.encode_utf8(&mut [0; 4]));
    }
    stream.finish("");
    let value = reader.read::<T>(&case.reply).map_err(|rejection| rejection.to_string())?.value;
    let json = reader.read_json(&case.reply).unwrap().value;
    assert_eq!(stream.snapshot(0).to_string(), json, "{}", case.id);
    Ok(json!(value))
}

fn complaint(case: &Case) -> Option<String> {
    let outcome = match case.r#type.as_deref() {
        None => outcome::<Value>(case),
        Some("BTreeMap<String,f64>") => outcome::<BTreeMap<String, f64>>(case),
        Some("bool") => outcome::<bool>(case),
        Some("Code") => outcome::<Code>(case),
        Some("Contact") => outcome::<Contact>(case),
        Some("Decimal") => outcome::<Decimal>(case),
        Some("f64") => outcome::<f64>(case),
        Some("i64") => outcome::<i64>(case),
        Some("Intent") => outcome::<Intent>(case),
        Some("Mood") => outcome::<Mood>(case),
        Some("Option<Person>") => outcome::<Option<Person>>(case),
        Some("Option<String>") => outcome::<Option<String>>(case),
        Some("Option<u64>") => outcome::<Option<u64>>(case),
        Some("Order") => outcome::<Order>(case),
        Some("Parcel") => outcome::<Parcel>(case),
        Some("Person") => outcome::<Person>(case),
        Some("String") => outcome::<String>(case),
        Some("Tags") => outcome::<Tags>(case),
        Some("Vec<i64>") => outcome::<Vec<i64>>(case),
        Some("Vec<Item>") => outcome::<Vec<Item>>(case),
        Some("Vec<Mood>") => outcome::<Vec<Mood>>(case),
        Some("Vec<String>") => outcome::<Vec<String>>(case),
        Some("Verdict") => outcome::<Verdict>(case),
        Some(other) => panic!("no type {other}"),
    };
    let is_right = case.expect.is_met_by(outcome.as_ref().ok(), |value, wanted| {
        without_nulls(value.clone()) == without_nulls(wanted.clone())
    });
    (!is_right).then(|| format!("\n{}: {outcome:?} from {:?}", case.id, case.reply))
}

/// The labels sometimes leave an absent `email` or `note` out.
fn without_nulls(mut value: Value) -> Value {
    if let Some(entries) = value.as_object_mut() {
        entries.retain(|key, value| !value.is_null() || !matches!(&**key, "email" | "note"));
    }
    value
}

#[track_caller]
fn all_are_met(lines: &str) {
    let cases = lines.lines().map(|line| serde_json::from_str::<Case>(line).unwrap());
    let wrong: String = cases.filter_map(|case| complaint(&case)).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn replies_that_probe_the_rules_give_no_wrong_value() {
    all_are_met(include_str!("../data/replies/doubtful.jsonl"));
}

#[test]
fn replies_in_other_languages_give_no_wrong_value() {
    all_are_met(include_str!("../data/replies/languages.jsonl"));
}
