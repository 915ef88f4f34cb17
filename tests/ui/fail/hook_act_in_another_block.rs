use contract_runtime::{Result, contract};

struct Qa;

impl Qa {
    async fn act(&self) -> Result<u8> {
        Ok(1)
    }
}

#[contract]
impl Qa {
    /// Count.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
