#![deny(unused_variables)]

use contract_runtime::{Result, contract};

/// Count the words.
#[contract]
pub async fn count(text: &str) -> Result<u8> {
    ask!("Count.").await
}

fn main() {}
