use contract_runtime::{Result, contract};

/// Count the words.
#[contract(crate = "runtime")]
async fn count(text: &str) -> Result<u8>;

fn main() {}
