//! One contract as the judge of another's answers.
//!
//! `cargo run --example judge`

use contract_runtime::{CallExt, Result, Violation, contract};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Tone {
    Polite,
    Rude,
}

/// What is the tone of the message?
#[contract(
    examples = [
        ("Go away, you fool.", Tone::Rude),
        ("Thank you for waiting, and sorry for the trouble.", Tone::Polite),
        ("Stop whining. Nobody cares.", Tone::Rude),
        ("We are sorry that your order came late.", Tone::Polite),
    ],
    temperature = 0,
)]
async fn tone(message: &str) -> Result<Tone>;

/// If the judge itself fails, `?` aborts the call: that is not the writer's fault.
async fn is_polite(reply: &str) -> Result<(), Violation> {
    match tone(reply).await? {
        Tone::Polite => Ok(()),
        Tone::Rude => Err(Violation::new("must be polite")),
    }
}

/// You work for a shop. Apologise to the customer, in one sentence.
#[contract(
    post = async |reply| is_polite(reply).await,
    examples = [("My lamp is broken.", "Thank you for telling us, and sorry that your lamp is broken.")],
    tries = 3,
    temperature = 0,
)]
async fn apologise(complaint: &str) -> Result<String>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    // The judge names no model, so it gets this one too.
    let model = contract_examples::model().await?;
    let (reply, report) = apologise("My kettle came late.").using(model).with_report().await;
    println!("{}", reply?);
    println!("(drafts: {}, judged: {})", report.attempts.len(), report.children.len());
    Ok(())
}
