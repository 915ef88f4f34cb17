use contract_runtime::{Result, contract};

struct Qa;

#[contract(post = |n| *n > 0)]
impl Qa {
    /// Count the words.
    #[contract]
    async fn count(&self, text: &str) -> Result<u8>;
}

fn main() {}
