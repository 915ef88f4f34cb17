use contract_runtime::{Result, contract};

/// Count the words.
#[contract(post = |n| *n + 1)]
async fn count(text: &str) -> Result<u8> {
    Ok(ask!().await? + ask!().await?)
}

fn main() {}
