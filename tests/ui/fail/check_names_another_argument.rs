use contract_runtime::{Result, contract};

/// Count.
#[contract(pre = |high, other| high > other)]
async fn count(low: u8, high: u8) -> Result<u8>;

fn main() {}
