use contract_runtime::{Result, contract};

/// # Errors
///
/// If the model fails.
#[contract]
async fn count(text: &str) -> Result<u8>;

fn main() {}
