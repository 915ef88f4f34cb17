use contract_runtime::{Result, contract};

/// Count the words.
#[contract(model = text.len())]
async fn count(text: &str) -> Result<u8>;

fn main() {}
