use contract_runtime::{Result, contract};

/// Count the words.
#[contract]
fn count(text: &str) -> Result<u8>;

fn main() {}
