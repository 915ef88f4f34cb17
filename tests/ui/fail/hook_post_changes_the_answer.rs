use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    fn post(&self, count: &mut u8) -> bool {
        *count > 0
    }

    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
