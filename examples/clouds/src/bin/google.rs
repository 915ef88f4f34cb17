//! A model on Vertex AI, with Google's default credentials: `cargo run --bin google -- MODEL`.

use anyhow::Context;
use contract_runtime::{CallExt, Model, Result, contract};

const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

/// Name the country's capital.
#[contract]
async fn capital(country: &str) -> Result<String>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let name = std::env::args().nth(1).context("give the name of a Gemini or Claude model")?;
    // It keeps a token until that is about to expire.
    let provider = gcp_auth::provider().await?;

    let model = Model::builder(format!("vertex/{name}"))
        .project(&*provider.project_id().await?)
        .region("global")
        .auth(async move |_| {
            let token = provider.token(&[SCOPE]).await?;
            Ok([("authorization", format!("Bearer {}", token.as_str()))])
        })
        .build()?;
    println!("{}", capital("Norway").using(&model).await?);
    Ok(())
}
