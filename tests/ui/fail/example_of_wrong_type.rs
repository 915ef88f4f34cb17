use contract_runtime::{Result, contract};

/// Count the words.
#[contract(examples = [("one two", "two")])]
async fn count(text: &str) -> Result<u8>;

fn main() {}
