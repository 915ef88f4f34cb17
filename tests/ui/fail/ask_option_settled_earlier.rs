use contract_runtime::{Result, contract};

/// Count the words.
#[contract]
async fn count(text: &str) -> Result<u8> {
    ask!(; pre = || !text.is_empty()).await
}

fn main() {}
