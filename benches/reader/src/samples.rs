//! The types that are timed, and replies for them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Invoice {
    id: String,
    total: f64,
    paid: bool,
    items: Vec<Item>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Item {
    sku: String,
    qty: u32,
    unit_price: f64,
}

pub fn invoice(items: u32) -> Invoice {
    let item = |i| Item {
        sku: format!("SKU-{i:05}"),
        qty: i % 9 + 1,
        unit_price: f64::from(i % 400) / 4.0,
    };
    Invoice {
        id: "A-1042".into(),
        total: 1234.5,
        paid: true,
        items: (0..items).map(item).collect(),
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    #[schemars(regex(pattern = r"^[A-Z]{3}-\d+$"))]
    code: String,
    #[schemars(length(min = 1, max = 40))]
    name: String,
    #[schemars(range(min = 1, max = 500))]
    stock: u16,
    #[schemars(range(min = 0.0, max = 1.0))]
    share: f64,
}

pub fn constrained(items: u32) -> Vec<Part> {
    let part = |i| Part {
        code: format!("BLT-{i}"),
        name: format!("Hex bolt size {i}"),
        stock: 250,
        share: f64::from(i % 100) / 100.0,
    };
    (0..items).map(part).collect()
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Action {
    Search { query: String },
    Escalate { urgency: Urgency, owner: Option<String> },
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Urgency {
    Low,
    High,
}

pub fn enums(items: u32) -> Vec<Action> {
    let action = |i| match i % 3 {
        0 => Action::Search { query: format!("order {i}") },
        1 => Action::Escalate { urgency: Urgency::Low, owner: None },
        _ => Action::Escalate { urgency: Urgency::High, owner: Some("billing".into()) },
    };
    (0..items).map(action).collect()
}

pub fn long_strings(items: u32) -> Vec<String> {
    let paragraph = "The parcel left the depot at dawn and reached the harbour by noon. ".repeat(3);
    (0..items).map(|i| format!("Day {i}\n{paragraph}\n{paragraph}\nthe end")).collect()
}

/// Adds prose, a fence, single quotes, and a trailing comma in every container. No sample has a
/// quote or a bracket in a string.
pub fn dirty(json: &str) -> String {
    let json = json.replace('"', "'").replace('}', ",}").replace(']', ",]");
    format!("Sure, here is the data:\n```json\n{json}\n```\nLet me know if you need more.")
}
