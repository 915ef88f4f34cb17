use contract_runtime::{Result, contract};

struct Qa;

#[contract(pre_remedy)]
impl Qa {
    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
