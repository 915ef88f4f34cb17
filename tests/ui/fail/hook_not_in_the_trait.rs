use contract_runtime::{Result, contract};

trait Counter {
    async fn forward(&self, text: &str) -> Result<u8>;
}

struct Words;

#[contract]
impl Counter for Words {
    fn post(&self, count: &u8) -> bool {
        *count > 0
    }

    /// Count the words.
    async fn forward(&self, text: &str) -> Result<u8>;
}

fn main() {}
