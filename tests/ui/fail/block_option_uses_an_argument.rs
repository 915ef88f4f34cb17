use contract_runtime::{Result, contract};

struct Qa;

#[contract(tries = text.len())]
impl Qa {
    /// Count the words.
    #[contract]
    async fn count(&self, text: &str) -> Result<u8>;
}

fn main() {}
