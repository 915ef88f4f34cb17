use contract_runtime::{Result, contract, tool};

/// Look up an item.
#[tool]
async fn lookup(sku: String) -> Result<String> {
    Ok(sku)
}

/// Help.
#[contract(tools = [lokup])]
async fn help(text: &str) -> Result<u8>;

fn main() {}
