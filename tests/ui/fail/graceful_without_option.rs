use contract_runtime::{Result, contract};

/// Count the words.
#[contract(graceful = true, post = |n| *n > 0)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
