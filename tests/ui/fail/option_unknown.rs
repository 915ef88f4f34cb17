use contract_runtime::{Result, contract};

/// Count the words.
#[contract(colour = 3)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
