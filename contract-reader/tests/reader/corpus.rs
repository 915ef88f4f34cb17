//! The sample replies in `data/replies`.

use std::sync::Arc;

use contract_reader::read;
use serde::Deserialize;
use serde_json::Value;

use crate::table::reader;
use crate::types::{Answer, answers, with_type};

#[derive(Deserialize)]
pub(crate) struct Case {
    pub id: String,
    pub r#type: String,
    pub reply: String,
    expect: Expect,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Expect {
    Value(Value),
    Either(Value),
    Remedy(serde::de::IgnoredAny),
}

impl Expect {
    /// `outcome` is `None` for a reply that was refused.
    pub(crate) fn is_met_by<T>(
        &self,
        outcome: Option<&T>,
        is_same: impl Fn(&T, &Value) -> bool,
    ) -> bool {
        match (outcome, self) {
            (Some(value), Self::Value(wanted) | Self::Either(wanted)) => is_same(value, wanted),
            (None, Self::Either(_) | Self::Remedy(_)) => true,
            _ => false,
        }
    }
}

pub(crate) fn cases() -> Vec<Case> {
    let files = [
        include_str!("../data/replies/cases.jsonl"),
        include_str!("../data/replies/more-cases.jsonl"),
    ];
    files.into_iter().flat_map(str::lines).map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn complaint<T: Answer>(case: &Case) -> Option<String> {
    let outcome = read::<T>(&case.reply);
    let is_same = |value: &T, wanted: &Value| *value == T::deserialize(wanted).unwrap();
    let is_right = case.expect.is_met_by(outcome.as_ref().ok(), is_same);
    (!is_right).then(|| format!("{}: {outcome:?} from {}", case.id, case.reply))
}

#[test]
fn every_labelled_reply_is_recovered_or_refused_as_labelled() {
    let cases = cases();
    assert_eq!(cases.len(), 133 + 203);
    let wrong: Vec<_> =
        cases.iter().filter_map(|case| with_type!(&*case.r#type, complaint(case))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

answers! {
    struct Solution { reasoning: String, answer: String }
}

#[test]
fn capable_models_replies_are_read_with_their_latex() {
    let mut wrong = Vec::new();
    for line in include_str!("../data/replies/capable.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let expected = Solution::deserialize(&case["expect"]["value"]).unwrap();
        match read::<Solution>(case["reply"].as_str().unwrap()) {
            Ok(solution) => assert_eq!(solution, expected),
            Err(violations) => wrong.push(format!("{violations}: {:?}", violations[0].found())),
        }
    }
    // One ends its lines in a backslash, which may as well join them.
    assert_eq!(wrong.len(), 1, "{wrong:#?}");
}

answers! {
    struct Resident { name: String, age: i64, city: String }
    struct Order { customer: String, items: Vec<Line> }
    struct Line { product: String, quantity: i64 }
}

/// Whether each key of `value` is in `reply`, in order, followed by its scalar.
fn is_stated(value: &Value, reply: &mut &str) -> bool {
    let mut skip_past =
        |text: &str| reply.split_once(text).map(|(_, rest)| *reply = rest).is_some();
    match value {
        Value::Object(entries) => entries
            .iter()
            .all(|(key, value)| is_stated(&key.as_str().into(), reply) && is_stated(value, reply)),
        Value::Array(items) => items.iter().all(|item| is_stated(item, reply)),
        Value::String(text) => skip_past(text),
        scalar => skip_past(&scalar.to_string()),
    }
}

#[test]
fn a_small_models_replies_give_no_value_that_they_did_not_state() {
    let mut recovered = 0;
    for line in include_str!("../data/replies/real.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let mut reply = case["reply"].as_str().unwrap();
        let value = match case["type"].as_str().unwrap() {
            "Person" => read::<Resident>(reply).map(|value| serde_json::json!(value)),
            _ => read::<Order>(reply).map(|value| serde_json::json!(value)),
        };
        if let Ok(value) = value {
            assert!(is_stated(&value, &mut reply), "{value} from {line}");
            recovered += 1;
        }
    }
    assert_eq!(recovered, 44);
}

/// Run with `JSON_TEST_SUITE` naming a folder of `JSONTestSuite`'s files.
#[test]
#[ignore = "needs JSON_TEST_SUITE"]
fn valid_json_reads_as_serde_json_reads_it() {
    let folder = std::env::var("JSON_TEST_SUITE").unwrap();
    let mut compared = 0;
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if name.starts_with("y_") {
            let json = std::fs::read_to_string(&path).unwrap();
            let expected = serde_json::from_str::<Value>(&json).ok();
            let conflicts = name == "y_object_duplicated_key.json";
            let reader = reader::<Value>().with_input(Arc::new(String::from("\0\u{8}")));
            let value = reader.read::<Value>(&json).ok().map(|reading| reading.value);
            assert_eq!(value, if conflicts { None } else { expected }, "{name}");
            compared += 1;
        }
    }
    assert!(compared >= 95);
}
