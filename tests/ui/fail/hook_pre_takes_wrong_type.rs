use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    fn pre(&self, question: &u8) -> bool {
        *question > 0
    }

    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
