use contract_runtime::{Result, contract};

/// Count the words.
#[contract(tries = -1)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
