use contract_runtime::{Result, contract};

/// Count the words.
#[contract(tries = 3, tries = 4)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
