use contract_runtime::{Result, contract};

#[contract]
async fn count(text: &str) -> Result<u8> {
    ask!("Count {text}", tries = 2).await
}

fn main() {}
