use contract_runtime::{Result, contract};

#[derive(schemars::JsonSchema)]
struct Person {
    name: String,
}

/// Count the words.
#[contract]
async fn extract(text: &str) -> Result<Person> {
    ask!().await?;
    ask!("Again.").await
}

fn main() {}
