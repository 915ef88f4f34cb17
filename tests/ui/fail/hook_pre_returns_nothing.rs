use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    fn pre(&self, question: &str) {
        assert!(!question.is_empty());
    }

    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
