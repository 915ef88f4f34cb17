use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    const LIMIT = 3;

    /// Count.
    async fn forward(&self, text: &str) -> Result<u8>;
}

fn main() {}
