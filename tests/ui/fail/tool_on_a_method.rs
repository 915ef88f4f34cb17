#![allow(unused_variables)]

use contract_runtime::{Result, tool};

struct Shop;

impl Shop {
    /// Look up an item.
    #[tool]
    async fn lookup(&self, sku: String) -> Result<u8> {
        Ok(1)
    }
}

fn main() {}
