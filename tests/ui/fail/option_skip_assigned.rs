use contract_runtime::{Result, contract};

/// Count the words.
#[contract(skip = text)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
