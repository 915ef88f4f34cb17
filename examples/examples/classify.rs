//! Classification against labels that are known only at run time.
//!
//! `cargo run --example classify -- "My card was charged twice." billing delivery login`

use contract_runtime::{CallExt, Result, contract};
use schemars::json_schema;

/// Choose the label that says what the customer's message is about.
#[contract(schema = json_schema!({ "enum": labels }), skip(labels), temperature = 0)]
async fn classify(message: &str, labels: &[String]) -> Result<String>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let message = arguments.next().unwrap_or("The delivery is a week late.".into());
    let mut labels: Vec<String> = arguments.collect();
    if labels.is_empty() {
        labels = ["billing", "delivery", "login"].map(String::from).into();
    }

    let model = contract_examples::model().await?;
    println!("{}", classify(&message, &labels).using(model).await?);
    Ok(())
}
