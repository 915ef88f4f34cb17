use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    async fn post(&self, count: &u8) -> u8 {
        *count
    }

    /// Count.
    async fn forward(&self, text: &str) -> Result<u8>;
}

fn main() {}
