#![allow(unused_variables)]

use contract_runtime::{Result, contract, tool};

struct Pool;

/// Look up an item.
#[tool]
async fn lookup(pool: &Pool) -> Result<u8> {
    Ok(1)
}

/// Help.
#[contract(tools = [lookup])]
async fn help() -> Result<String>;

fn main() {}
