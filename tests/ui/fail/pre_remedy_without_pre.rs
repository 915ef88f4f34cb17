use contract_runtime::{Result, contract};

/// Count the words.
#[contract(pre_remedy = true)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
