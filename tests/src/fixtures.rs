//! Types, answers and probes that several suites use.

use contract_runtime::model::{Reply, Request, Usage};
use contract_runtime::{Violation, prompt::Turn};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const ADA: &str = r#"{"name": "Ada", "age": 36}"#;
/// Fails the type, for its age.
pub const TOO_OLD: &str = r#"{"name": "Ada", "age": 136}"#;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Person {
    pub name: String,
    #[schemars(range(max = 120))]
    pub age: u8,
}

pub fn ada() -> Person {
    Person { name: "Ada".into(), age: 36 }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Invoice {
    pub id: String,
    pub total: f64,
    pub paid: bool,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub sku: String,
    pub qty: u32,
    pub unit_price: f64,
}

impl Invoice {
    /// One that adds up.
    pub fn with_items(count: u32) -> Self {
        let item = |n| Item { sku: format!("SKU-{n:04}"), qty: n % 7 + 1, unit_price: 2.5 };
        let items: Vec<Item> = (0..count).map(item).collect();
        Self { id: "A-1".into(), total: sum(&items), paid: false, items }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap()
    }

    /// As JSON, with other values in some places.
    pub fn changed(&self, changes: &[(&str, serde_json::Value)]) -> String {
        let mut invoice = serde_json::to_value(self).unwrap();
        for (pointer, value) in changes {
            *invoice.pointer_mut(pointer).unwrap() = value.clone();
        }
        invoice.to_string()
    }
}

pub fn adds_up(invoice: &Invoice) -> Result<(), Violation> {
    if (sum(&invoice.items) - invoice.total).abs() < 0.005 {
        return Ok(());
    }
    Err(Violation::new("must be the sum of the items").at("/total"))
}

fn sum(items: &[Item]) -> f64 {
    items.iter().map(|item| f64::from(item.qty) * item.unit_price).sum()
}

/// A reply that cost so many tokens in and out.
pub fn costing(reply: impl Into<Reply>, input: u64, output: u64) -> Reply {
    reply.into().with_usage(Usage::new(input, output))
}

pub fn last_turn(request: &Request) -> String {
    request.turns.last().unwrap().text().into_owned()
}

/// All the text of a request.
pub fn all_text(request: &Request) -> String {
    let turns: Vec<_> = request.turns.iter().map(Turn::text).collect();
    format!("{}\n{}", request.system, turns.join("\n"))
}

/// Runs the calling test again in a process with only these variables, since a test cannot safely
/// set its own. Gives that process's stderr once it has passed, and `None` inside it.
pub fn rerun_with(variables: &[(&str, &str)]) -> Option<String> {
    const INSIDE: &str = "CONTRACT_TEST_RERUN";
    if std::env::var_os(INSIDE).is_some() {
        return None;
    }
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env_clear()
        // Windows has no sockets without it.
        .envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)))
        .env(INSIDE, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("ok. 1 passed"), "{stderr}");
    Some(stderr)
}
