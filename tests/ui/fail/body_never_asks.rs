use contract_runtime::{Result, contract};

/// Count the words.
#[contract]
async fn count(text: &str) -> Result<u8> {
    Ok(text.len() as u8)
}

fn main() {}
