use contract_runtime::{Result, contract};

/// Count the words.
#[contract]
async fn count(text: &str) -> Result<impl ToString>;

fn main() {}
