use contract_runtime::{Result, contract};

/// Count.
#[contract(post = |n| n.)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
