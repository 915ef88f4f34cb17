#![allow(unused_variables)]

use contract_runtime::{Result, contract};

async fn lookup(sku: String) -> Result<u8> {
    Ok(1)
}

/// Count the words.
#[contract(tools = [lookup])]
async fn count(text: &str) -> Result<u8>;

fn main() {}
