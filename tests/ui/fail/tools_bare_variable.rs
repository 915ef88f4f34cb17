use contract_runtime::{Result, contract};

/// Help.
#[contract]
async fn help(text: &str) -> Result<u8> {
    let tools = Vec::<Box<dyn contract_runtime::tools::Tool>>::new();
    ask!(; tools = tools).await
}

fn main() {}
