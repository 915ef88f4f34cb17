use contract_runtime::{Result, contract};

/// Count.
#[contract]
async fn count(text: &str) -> Result<u8> {
    text.;
    ask!().await
}

fn main() {}
