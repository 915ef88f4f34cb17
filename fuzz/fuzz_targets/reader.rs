//! Reads any text as several types, whole and as a stream.
//!
//! `cargo +nightly fuzz run reader -s none -- -max_len=600 -timeout=5`
#![no_main]

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::Arc;

use contract_reader::{Reader, Shape, read};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Record {
    #[serde(alias = "title")]
    name: Option<String>,
    age: Option<u8>,
    #[serde(default)]
    tags: BTreeSet<String>,
    #[serde(default)]
    children: Vec<Record>,
    sentiment: Option<Sentiment>,
    pair: Option<(bool, i128)>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
enum Sentiment {
    #[serde(alias = "good")]
    Positive,
    Negative,
    Other(f32),
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Action {
    Search { query: String },
    Escalate { reason: Value, priority: u8 },
}

libfuzzer_sys::fuzz_target!(|reply: &str| {
    match reply.len() % 8 {
        0 => check::<Record>(reply),
        1 => check::<Vec<Action>>(reply),
        2 => check::<Vec<String>>(reply),
        3 => check::<BTreeMap<String, f64>>(reply),
        4 => check::<Option<Sentiment>>(reply),
        5 => check::<Option<String>>(reply),
        6 => check::<Value>(reply),
        _ => check_with::<String>(&Reader::plain_text(), reply),
    }
    // Valid JSON is refused for a rule that it breaks, or reads as it does elsewhere.
    if let Ok(expected) = serde_json::from_str::<Value>(reply) {
        match read::<Value>(reply) {
            Ok(value) => assert_eq!(value, expected),
            Err(violations) => {
                let rules = ["backslash", "NUL", "left out", "twice", "valid value"];
                let is_known = |rule: &str| rules.iter().any(|known| rule.contains(known));
                assert!(
                    violations.iter().all(|violation| is_known(violation.rule())),
                    "{violations}"
                );
            }
        }
    }
});

fn check<T: DeserializeOwned + JsonSchema + PartialEq + Debug>(reply: &str) {
    check_with::<T>(&Reader::new(Shape::of::<T>().unwrap()), reply);
}

/// Each partial is JSON, the last is the answer, and the answer's JSON reads as the answer.
fn check_with<T: DeserializeOwned + PartialEq + Debug>(reader: &Reader, reply: &str) {
    let characters: Vec<char> = reply.chars().collect();
    // With the reply's start as the input, there are echoes to find.
    let input = String::from_iter(&characters[..characters.len() / 2]);
    for reader in [reader.clone(), reader.clone().with_input(Arc::new(input))] {
        let mut stream = reader.stream();
        for piece in characters.chunks(1 + reply.len() % 3) {
            if stream.push(&String::from_iter(piece)) {
                serde_json::to_string(&stream.snapshot(0)).unwrap();
            }
        }
        stream.finish("");
        let (Ok(answer), Ok(json)) = (reader.read::<T>(reply), reader.read_json(reply)) else {
            continue;
        };
        if reader.shape().is_some() {
            assert_eq!(reader.read::<T>(&json.value).unwrap().value, answer.value);
        } else {
            assert_eq!(stream.snapshot(0).to_string(), json.value);
        }
    }
}
