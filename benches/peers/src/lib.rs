//! What the side-by-side benchmarks share: the invoice, the mock provider, and the clock.

pub mod mock;

use std::time::Duration;

use anyhow::Result;
use contract_runtime::Model;
use cpu_time::ProcessTime;
use futures_util::future::LocalBoxFuture;
use rstructor::{Instructor, OpenAIClient};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const INSTRUCTION: &str = "Extract the invoice.";
pub const TEXT: &str = "Invoice A-1, not yet paid, for the items on the attached sheet.";

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema, Instructor)]
pub struct Invoice {
    pub id: String,
    pub total: f64,
    pub paid: bool,
    pub items: Vec<Item>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema, Instructor)]
pub struct Item {
    pub sku: String,
    pub qty: u32,
    pub unit_price: f64,
}

impl Invoice {
    pub fn with_items(count: u32) -> Self {
        let item = |n: u32| Item {
            sku: format!("SKU-{n:04}"),
            qty: n % 7 + 1,
            unit_price: f64::from(n % 90 + 4) / 4.0,
        };
        let items: Vec<Item> = (0..count).map(item).collect();
        let total = items.iter().map(|item| f64::from(item.qty) * item.unit_price).sum();
        Self { id: "A-1".into(), total, paid: false, items }
    }
}

/// For the peers, which take one string.
pub fn prompt(instruction: &str, text: &str) -> String {
    format!("{instruction}\n\n{text}")
}

pub fn our_model(base_url: &str) -> Result<Model> {
    Ok(Model::builder("openai/mock").base_url(base_url).api_key("key").build()?)
}

pub fn rstructor_client(base_url: &str) -> Result<OpenAIClient> {
    Ok(OpenAIClient::new("key")?.base_url(base_url).model("mock"))
}

/// One way to make the call. It gives the number of items that came back.
pub struct Client {
    pub name: &'static str,
    pub call: Box<dyn Fn() -> LocalBoxFuture<'static, Result<usize>>>,
}

impl Client {
    /// `state` is leaked, so that a call pays for no clone of it.
    pub fn new<S: 'static, F>(
        name: &'static str,
        state: S,
        call: impl Fn(&'static S) -> F + 'static,
    ) -> Self
    where
        F: Future<Output = Result<usize>> + 'static,
    {
        let state = &*Box::leak(Box::new(state));
        Self { name, call: Box::new(move || Box::pin(call(state))) }
    }
}

/// Each client's CPU time for one call: the median of nine rounds. The clients take turns, so that
/// a busy spell on the machine falls on all of them.
pub async fn cpu_per_call(clients: &[Client], items: usize, calls: u32) -> Result<Vec<Duration>> {
    let mut rounds = vec![Vec::new(); clients.len()];
    for _ in 0..10 {
        for (client, times) in clients.iter().zip(&mut rounds) {
            let started = ProcessTime::now();
            for _ in 0..calls {
                anyhow::ensure!((client.call)().await? == items, "{} lost items", client.name);
            }
            times.push(started.elapsed() / calls);
        }
    }
    let median_after_warm_up = |mut times: Vec<Duration>| *times[1..].select_nth_unstable(4).1;
    Ok(rounds.into_iter().map(median_after_warm_up).collect())
}
