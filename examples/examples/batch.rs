//! A batch over the lines of a file. Kill it and run it again: it pays only for what is left.
//!
//! `cargo run --example batch -- [INPUT [RECORDING]]`
//!
//! Each line gives one line of JSON on stdout, with a result or an error.

use std::path::PathBuf;

use anyhow::Context;
use contract_runtime::{CallExt, Recording, Result, Statistics, contract};
use futures_util::{StreamExt, stream};
use indicatif::ProgressBar;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

const AT_ONCE: usize = 8;

const SAMPLE: &str = "\
Please send 12 candles.
We need 3 ladders by Friday.
Could I order 40 envelopes?
Put me down for 6 mugs.
Good morning!";

#[derive(Serialize, Deserialize, JsonSchema)]
struct Order {
    product: String,
    #[schemars(range(min = 1))]
    quantity: u32,
}

/// Extract the order.
#[contract(
    post = [|order| line.contains(&order.product), |order| line.contains(&order.quantity.to_string())],
    examples = [("I would like 2 lamps, please.", Order { product: "lamps".into(), quantity: 2 })],
    tries = 2,
    timeout = 120,
    temperature = 0,
)]
async fn order(line: &str) -> Result<Order>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let input = match paths.next() {
        Some(path) => std::fs::read_to_string(&path).with_context(|| path.display().to_string())?,
        None => SAMPLE.into(),
    };
    let recording = Recording::resume(paths.next().unwrap_or("target/batch.json".into()))?;
    let model = contract_examples::model().await?;

    let progress = ProgressBar::new(input.lines().count() as u64);
    let mut statistics = Statistics::new();
    let mut rows = stream::iter(input.lines())
        .map(|line| order(line).using(&model).recorded(&recording).with_report())
        .buffered(AT_ONCE)
        .enumerate();
    while let Some((index, (result, report))) = rows.next().await {
        let row = match result {
            Ok(order) => json!({ "line": index + 1, "order": order }),
            Err(error) => json!({ "line": index + 1, "error": error.to_string() }),
        };
        progress.suspend(|| println!("{row}"));
        progress.inc(1);
        statistics.add(&report);
    }
    progress.finish_and_clear();
    eprint!("{statistics}");
    Ok(())
}
