use contract_runtime::{Result, contract};

/// Count the words.
#[contract(pre = !text.is_empty())]
async fn count(text: &str) -> Result<u8>;

fn main() {}
