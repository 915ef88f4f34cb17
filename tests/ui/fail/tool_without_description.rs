#![allow(unused_variables)]

use contract_runtime::{Result, contract, tool};

#[tool]
async fn lookup(sku: String) -> Result<u8> {
    Ok(1)
}

/// Help.
#[contract(tools = [lookup])]
async fn help() -> Result<String>;

fn main() {}
