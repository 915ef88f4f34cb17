//! One type for each form that serde and schemars derive.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroI32;

macro_rules! answers {
    ($($item:item)*) => { $(#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)] $item)* };
}

pub(crate) use answers;

answers! {
    pub struct Invoice { id: String, total: f64, paid: bool, items: Vec<Item> }

    pub struct Item { sku: String, qty: u32, unit_price: f64 }

    /// Someone named in the text.
    pub struct Person {
        /// Full name,
        /// as written.
        name: String,
        #[schemars(range(max = 120))]
        age: u8,
        email: Option<String>,
        /// How they feel.
        mood: Option<Mood>,
    }

    pub enum Mood {
        /// Glad, or better.
        Happy,
        /// Anything worse.
        Sad,
    }

    #[derive(Eq, PartialOrd, Ord)]
    #[serde(rename_all = "lowercase")]
    pub enum Size { Small, Large }

    pub enum External { Unit, Newtype(i64), Tuple(i64, bool), Struct { x: f64 } }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Internal {
        /// Look it up.
        Search { query: String },
        Order(Item),
        Stop,
    }

    #[serde(tag = "t", content = "c")]
    pub enum Adjacent { Text(String), Pair(i64, i64), Nothing }

    #[serde(untagged)]
    pub enum Untagged { Number(f64), Words(Vec<String>), Point { x: i64 } }

    pub struct Filter { city: Option<String> }

    pub struct Meters(f64);

    pub struct Page<T> { rows: Vec<T>, next: Option<T> }

    pub struct Tree { label: String, children: Vec<Tree> }

    pub enum Expr { Number(f64), Sum(Box<Expr>, Box<Expr>) }

    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    pub struct Renamed {
        first_name: String,
        #[serde(rename = "e-mail")]
        email: String,
        #[serde(default)]
        retry_count: i64,
        #[serde(skip)]
        cache: bool,
    }

    pub struct Flattened { id: i64, #[serde(flatten)] item: Item }

    pub struct WithVariant { id: i64, #[serde(flatten)] rest: Adjacent }

    pub struct WithMap { id: i64, #[serde(flatten)] rest: BTreeMap<String, bool> }

    /// Its fields are named like keywords.
    pub struct Keywords { title: String, description: String, r#type: String, properties: i64 }

    pub struct Constrained {
        #[schemars(length(min = 2, max = 8), regex(pattern = r"^[A-Z]+-\d{1,3}$"))]
        code: String,
        #[schemars(range(min = 0.5, max = 1.5))]
        ratio: f64,
        #[schemars(length(min = 2, max = 3), inner(range(min = 1)))]
        counts: Vec<i64>,
        sizes: BTreeSet<Size>,
        step: NonZeroI32,
    }

    pub struct Formats { day: chrono::NaiveDate, id: uuid::Uuid, site: url::Url }
}
