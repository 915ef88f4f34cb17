use contract_runtime::{Result, contract};

/// Count the words.
#[contract(delay = 2.0, max_delay = 1.0)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
