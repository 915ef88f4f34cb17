use contract_runtime::{Result, contract};

/// Count the words.
#[contract]
async fn count(text: &str) -> Result<u8> {
    ask!(text.len()).await
}

fn main() {}
