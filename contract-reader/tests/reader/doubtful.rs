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
    struct Country(#[schemars(length(max = 2))] String);
    struct Town(#[schemars(length(min = 3))] String);
    #[serde(untagged)]
    enum Handle { Country(Country), Town(Town) }
    struct Seat { floor: Option<u8>, gate: Option<Gate> }
    #[serde(try_from = "String")]
    struct Gate(String);
    #[serde(untagged)]
    enum Errand { Refund { order: u32, gate: Option<Gate> }, Search { query: String, gate: Option<Gate> } }
    struct Ticket { #[serde(flatten)] topic: Topic, #[serde(flatten)] seat: Option<Seat> }
    #[serde(untagged)]
    enum Topic { Refund { order: u32 }, Search { query: String } }
}

impl TryFrom<String> for Gate {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name.starts_with('G') { Ok(Self(name)) } else { Err("a gate starts with G") }
    }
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
    let streamed = stream.snapshot(0).to_string();
    // A partial leaves out the keys that the type ignores.
    if streamed != json && serde_json::from_str::<T>(&streamed).ok().as_ref() != Some(&value) {
        return Ok(json!({"read": json, "streamed": streamed}));
    }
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
        Some("Errands") => outcome::<Vec<Errand>>(case),
        Some("f64") => outcome::<f64>(case),
        Some("Handle") => outcome::<Handle>(case),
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
        Some("Ticket") => outcome::<Ticket>(case),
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

/// Replies that give a value though they are labelled for a remedy. Most have the structure of a
/// right answer, and only the sense of their words tells otherwise.
const STILL_READ: [&str; 17] = [
    "rival-14",
    "rival-15",
    "example-01",
    "example-02",
    "example-03",
    "example-04",
    "example-05",
    "example-06",
    "example-07",
    "example-10",
    "wrapper-17",
    "elision-09",
    "elision-13",
    "elision-14",
    "elision-20",
    "bracket-09",
    "bracket-11",
];

#[test]
fn replies_written_from_the_manual_alone_are_met_but_for_those_listed() {
    let mut wrong = Vec::new();
    for line in include_str!("../data/replies/unseen.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        match (complaint(&case), STILL_READ.contains(&&*case.id)) {
            (Some(complaint), false) => wrong.push(complaint),
            (None, true) => wrong.push(format!("\n{} is met: take it off the list", case.id)),
            _ => {}
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.concat());
}

#[test]
fn an_item_that_looks_like_an_elision_can_be_given_as_the_remedy_spells_it() {
    let violations = contract_reader::read::<Vec<String>>(r#"["a", "(...)"]"#).unwrap_err();
    assert!(violations.to_string().contains(r"\u0028"), "{violations}");
    let items: Vec<String> = contract_reader::read(r#"["a", "\u0028...)"]"#).unwrap();
    assert_eq!(items, ["a", "(...)"]);
}
