//! The types that the sample replies are read as.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// What a test can read and compare.
pub(crate) trait Answer:
    DeserializeOwned + Serialize + JsonSchema + PartialEq + std::fmt::Debug
{
}
impl<T: DeserializeOwned + Serialize + JsonSchema + PartialEq + std::fmt::Debug> Answer for T {}

/// Derives [`Answer`] for each item.
macro_rules! answers {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $item
    )*};
}
pub(crate) use answers;

answers! {
    pub(crate) struct Person { pub name: String, pub age: u8, pub email: Option<String> }
    pub(crate) struct Invoice { pub id: String, pub total: f64, pub paid: bool, pub items: Vec<Item> }
    pub(crate) struct Item { pub sku: String, pub qty: u32, pub unit_price: f64 }
    pub(crate) enum Sentiment { Positive, Negative, Neutral }
    pub(crate) struct Review { pub sentiment: Sentiment, pub summary: String, pub tags: Vec<String> }
    pub(crate) struct Snippet { pub language: String, pub code: String }
    pub(crate) struct Tree { pub label: String, pub children: Vec<Tree> }
    pub(crate) struct Filter { pub city: Option<String>, pub max_price: Option<f64>, pub pets: Option<bool> }
    pub(crate) struct Ledger { pub account_id: u64, pub balance_cents: i64, pub zip: String }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Action {
    Search { query: String },
    Reply { text: String },
    Escalate { reason: String, priority: u8 },
}

pub(crate) type People = Vec<Person>;
pub(crate) type Words = Vec<String>;
pub(crate) type Scores = BTreeMap<String, f64>;

/// Calls a generic function with the type of that name.
macro_rules! with_type {
    ($name:expr, $function:ident $arguments:tt) => {{
        use crate::types::*;
        match $name {
            "Action" => $function::<Action> $arguments,
            "Count" => $function::<i64> $arguments,
            "Filter" => $function::<Filter> $arguments,
            "Flag" => $function::<bool> $arguments,
            "Invoice" => $function::<Invoice> $arguments,
            "Ledger" => $function::<Ledger> $arguments,
            "People" => $function::<People> $arguments,
            "Person" => $function::<Person> $arguments,
            "Review" => $function::<Review> $arguments,
            "Scores" => $function::<Scores> $arguments,
            "Sentiment" => $function::<Sentiment> $arguments,
            "Snippet" => $function::<Snippet> $arguments,
            "Tree" => $function::<Tree> $arguments,
            "Words" => $function::<Words> $arguments,
            other => panic!("no type {other}"),
        }
    }};
}
pub(crate) use with_type;
