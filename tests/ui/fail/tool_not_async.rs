#![allow(unused_variables)]

use contract_runtime::{Result, contract, tool};

/// Look up an item.
#[tool]
fn lookup(sku: String) -> Result<u8> {
    Ok(1)
}

/// Help.
#[contract(tools = [lookup])]
async fn help() -> Result<String>;

fn main() {}
