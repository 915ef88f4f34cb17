use contract_runtime::{Result, contract};

/// Extract.
#[contract]
async fn extract<T>(text: &str) -> Result<T>;

fn main() {}
