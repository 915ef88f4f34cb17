use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    fn post(&self, count: &u8) -> Option<u8> {
        Some(*count)
    }

    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
