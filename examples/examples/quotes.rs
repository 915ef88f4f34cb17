//! Extraction with a check that the answer quotes its source.
//!
//! `cargo run --example quotes -- "Bids must arrive within 10 days. Late ones are returned."`

use contract_runtime::{CallExt, Result, Violation, Violations, contract};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Deadline {
    quote: String,
    days: u32,
}

/// The model reads these messages, so they say what to do, and where.
fn is_quoted_from(text: &str, deadline: &Deadline) -> Result<(), Violations> {
    let mut violations = Violations::new();
    if !text.contains(&deadline.quote) {
        violations.push(Violation::new("must be copied exactly from the text").at("/quote"));
    }
    let mut numbers = deadline.quote.split(|c: char| !c.is_ascii_digit());
    if !numbers.any(|number| number.parse() == Ok(deadline.days)) {
        violations.push(Violation::new("must be a number that the quote states").at("/days"));
    }
    violations.into_result()
}

/// Copy the sentence that sets a deadline from the text, and give its number of days.
#[contract(post = |deadline| is_quoted_from(text, deadline), temperature = 0)]
async fn deadline(text: &str) -> Result<Deadline>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let sample = "Payment is due within 30 days. Our office is closed in May.";
    let text = std::env::args().nth(1).unwrap_or(sample.into());
    let model = contract_examples::model().await?;
    let Deadline { quote, days } = deadline(&text).using(model).await?;
    println!("{days} days: {quote:?}");
    Ok(())
}
