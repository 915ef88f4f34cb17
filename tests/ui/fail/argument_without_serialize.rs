use contract_runtime::{Result, contract};

struct Pool;

/// Count the words.
#[contract]
async fn count(text: &str, pool: &Pool) -> Result<u8> {
    Ok(ask!().await? + ask!().await?)
}

fn main() {}
