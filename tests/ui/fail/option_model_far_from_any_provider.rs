use contract_runtime::{Result, contract};

/// Count.
#[contract(model = "HuggingFaceTB/SmolLM2-135M-Instruct")]
async fn count(text: &str) -> Result<u8>;

fn main() {}
