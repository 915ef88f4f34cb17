use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    fn act(&self) -> std::io::Result<u8> {
        Ok(1)
    }

    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
