use contract_runtime::{Result, contract};

/// Count the words.
#[contract(trys = 3)]
async fn count(text: &str) -> Result<u8>;

// The function is still there for its callers.
async fn caller() -> Result<u8> {
    count("a").await
}

fn main() {}
