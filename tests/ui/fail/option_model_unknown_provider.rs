use contract_runtime::{Result, contract};

/// Count the words.
#[contract(model = "antropic/claude")]
async fn count(text: &str) -> Result<u8>;

fn main() {}
