use contract_runtime::{Result, contract};

/// Count the words.
#[contract(pre = |a, b| a == b)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
