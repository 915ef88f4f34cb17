use contract_runtime::{Result, contract};

/// List the words.
#[contract]
async fn words(text: &str) -> Result<Vec<&str>>;

fn main() {}
