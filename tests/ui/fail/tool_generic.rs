#![allow(unused_variables)]

use contract_runtime::{Result, contract, tool};

/// Look up an item.
#[tool]
async fn lookup<T>(sku: T) -> Result<u8> {
    Ok(1)
}

/// Help.
#[contract(tools = [lookup])]
async fn help() -> Result<String>;

fn main() {}
