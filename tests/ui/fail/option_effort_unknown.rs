use contract_runtime::{Result, contract};

/// Count.
#[contract(effort = "hihg")]
async fn count(text: &str) -> Result<u8>;

fn main() {}
