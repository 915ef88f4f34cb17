use contract_runtime::{Result, tool};

/// Look up an item.
#[tool]
async fn lookup(sku: String) -> Result<usize> {
    let sku = std::rc::Rc::new(sku);
    std::future::ready(()).await;
    Ok(sku.len())
}

fn main() {}
