use contract_runtime::{Result, contract};

/// Count the words.
#[contract(jitter = (0.5, 0.1))]
async fn count(text: &str) -> Result<u8>;

fn main() {}
