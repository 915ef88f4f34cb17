use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    fn post(&self) -> bool {
        true
    }

    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
