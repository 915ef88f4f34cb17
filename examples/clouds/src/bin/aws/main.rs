//! A model on Amazon Bedrock, with AWS's default credentials: `cargo run --bin aws -- MODEL`.

mod signer;

use std::sync::Arc;

use anyhow::Context;
use aws_config::BehaviorVersion;
use contract_runtime::{CallExt, Model, Result, contract};

use crate::signer::Signer;

/// Name the country's capital.
#[contract]
async fn capital(country: &str) -> Result<String>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let name = std::env::args().nth(1).context("give the id of a model or an inference profile")?;
    let config = aws_config::load_defaults(BehaviorVersion::latest()).await;
    let region = config.region().context("set AWS_REGION")?.as_ref();
    let credentials = config.credentials_provider().context("no source of credentials")?;
    let signer = Arc::new(Signer::new(credentials, region));

    let model = Model::builder(format!("bedrock/{name}"))
        .region(region)
        .auth(async move |request| Ok(signer.headers(&request).await?))
        .build()?;
    println!("{}", capital("Norway").using(&model).await?);
    Ok(())
}
