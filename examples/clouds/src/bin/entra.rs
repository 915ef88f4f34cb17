//! A model on Azure, with a managed identity: `cargo run --bin entra -- RESOURCE DEPLOYMENT`.

use anyhow::bail;
use azure_core::credentials::TokenCredential;
use azure_identity::ManagedIdentityCredential;
use contract_runtime::{CallExt, Model, Result, contract};

const SCOPE: &str = "https://cognitiveservices.azure.com/.default";

/// Name the country's capital.
#[contract]
async fn capital(country: &str) -> Result<String>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let [_, resource, deployment] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("give the names of a resource and of a deployment");
    };
    // It keeps a token until that is about to expire.
    let credential = ManagedIdentityCredential::new(None)?;

    let model = Model::builder(format!("azure/{deployment}"))
        .base_url(format!("https://{resource}.openai.azure.com"))
        .auth(async move |_| {
            let token = credential.get_token(&[SCOPE], None).await?.token;
            Ok([("authorization", format!("Bearer {}", token.secret()))])
        })
        .build()?;
    println!("{}", capital("Norway").using(&model).await?);
    Ok(())
}
