use contract_runtime::{Result, contract};

/// Count the words.
#[contract(model = "gpt-5.6")]
async fn count(text: &str) -> Result<u8>;

fn main() {}
