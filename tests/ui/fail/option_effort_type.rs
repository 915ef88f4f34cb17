use contract_runtime::{Result, contract};

/// Count.
#[contract(effort = text.len())]
async fn tally(text: &str) -> Result<u8>;

fn main() {}
