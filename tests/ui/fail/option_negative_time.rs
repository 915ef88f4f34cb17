use contract_runtime::{Result, contract};

/// Count the words.
#[contract(delay = -0.5)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
