use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    /// Answer the question.
    async fn foward(&self, question: String) -> Result<u8>;
}

fn main() {}
