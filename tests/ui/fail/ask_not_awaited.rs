use contract_runtime::{Result, contract};

/// Count.
#[contract]
async fn count(text: &str) -> Result<u8> {
    ask!()
}

fn main() {}
