use contract_runtime::{Result, contract};

/// Count the words.
#[contract(delay = 0.1)]
async fn count(text: &str) -> Result<u8> {
    ask!(; max_delay = 0.05).await
}

fn main() {}
