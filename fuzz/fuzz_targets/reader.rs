//! Reads any text as several types, whole and as a stream.
//!
//! `cargo +nightly fuzz run reader -s none -- -max_len=600 -timeout=5`
#![no_main]

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, Event, read};
use futures_util::StreamExt;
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
        _ => drop(stream::<String>(reply)),
    }
    // Valid JSON is refused for a rule that it breaks, or reads as it does elsewhere.
    if let Ok(expected) = serde_json::from_str::<Value>(reply) {
        match read::<Value>(reply) {
            Ok(value) => assert_eq!(value, expected),
            Err(violations) => {
                let rules = ["backslash", "left out", "twice", "valid value"];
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
    assert_eq!(stream::<T>(reply), read::<T>(reply).ok());
}

/// Each partial must be JSON.
fn stream<T: DeserializeOwned + JsonSchema>(reply: &str) -> Option<T> {
    let script = Script::new([reply]).in_chunks_of(1 + reply.len() % 3);
    let mut events = Contract::<T>::new("Answer.").tries(0).ask().using(script).stream();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    loop {
        match runtime.block_on(events.next()).unwrap() {
            Event::Partial(partial) => drop(serde_json::to_string(&partial).unwrap()),
            Event::Retry { .. } => {}
            Event::Done(result) => return result.ok(),
        }
    }
}
