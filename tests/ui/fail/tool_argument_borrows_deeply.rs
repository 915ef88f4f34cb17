use contract_runtime::{Result, tool};

/// Look up items.
#[tool]
async fn lookup(items: Vec<(&str, u8)>) -> Result<usize> {
    Ok(items.len())
}

fn main() {}
