//! What `#[contract]`, `ask!` and `#[tool]` generate, seen through scripted models.
#![deny(warnings, clippy::pedantic)]
#![allow(
    clippy::needless_pass_by_value,
    clippy::trivially_copy_pass_by_ref,
    clippy::unnecessary_wraps,
    clippy::unused_async,
    clippy::unused_self,
    reason = "checks here take each form that they may; `downstream` has these lints on"
)]

mod asks;
mod blocks;
mod checks;
mod downstream;
mod functions;
mod options;
mod pitfalls;
mod pre_remedy;
mod tools;

use std::sync::Mutex;

use contract_runtime::testing::Script;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Person {
    name: String,
    age: u8,
}

const ADA: &str = r#"{"name":"Ada","age":36}"#;
const EVE: &str = r#"{"name":"Eve","age":36}"#;

fn ada() -> Person {
    Person { name: "Ada".into(), age: 36 }
}

/// The system turn of request `n`.
fn system(script: &Script, n: usize) -> String {
    script.requests()[n].system.to_string()
}

/// The text of each turn of request `n`.
fn turns(script: &Script, n: usize) -> Vec<String> {
    script.requests()[n].turns.iter().map(|turn| turn.text().into_owned()).collect()
}

/// The last turn of request `n`: the input, or a remedy.
fn said(script: &Script, n: usize) -> String {
    turns(script, n).pop().unwrap()
}

/// What happened, in order.
#[derive(Default)]
struct Trace(Mutex<Vec<&'static str>>);

impl Trace {
    fn note(&self, event: &'static str) {
        self.0.lock().unwrap().push(event);
    }

    fn take(&self) -> Vec<&'static str> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}
