use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    async fn act(&self, question: &str) -> String {
        question.into()
    }

    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
