//! An image as input. It needs a model that can see.
//!
//! `CONTRACT_MODEL=openai/gpt-5.6 cargo run --example image -- receipt.png`

use anyhow::Context;
use contract_runtime::{Media, Result, contract};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Receipt {
    shop: String,
    /// In the currency's smallest unit, such as cents.
    total: u64,
}

/// Read the receipt in the photo, if there is one.
#[contract]
async fn read_receipt(photo: &Media) -> Result<Option<Receipt>>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let path = std::env::args_os().nth(1).context("give the path of an image or a PDF")?;
    match read_receipt(&Media::from_path(path)?).await? {
        Some(Receipt { shop, total }) => println!("{shop}: {total}"),
        None => println!("That is no receipt."),
    }
    Ok(())
}
