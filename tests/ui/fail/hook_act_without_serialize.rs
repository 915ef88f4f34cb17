use contract_runtime::{Result, contract};

struct Evidence;

struct Qa;

#[contract]
impl Qa {
    fn act(&self) -> Result<Evidence> {
        Ok(Evidence)
    }

    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
