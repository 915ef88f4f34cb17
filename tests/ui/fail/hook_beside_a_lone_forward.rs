use contract_runtime::{Result, contract};

struct Qa;

impl Qa {
    fn post(&self, count: &u8) -> bool {
        *count > 0
    }

    /// Answer the question.
    #[contract]
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
