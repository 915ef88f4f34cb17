#![allow(unused_variables)]

use contract_runtime::{Result, contract, tool};

struct Item;

/// Look up an item.
#[tool]
async fn lookup(sku: String) -> Result<Item> {
    Ok(Item)
}

/// Help.
#[contract(tools = [lookup])]
async fn help() -> Result<String>;

fn main() {}
