use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    fn model(&self) -> u8 {
        1
    }

    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;

    /// Count the words.
    #[contract]
    async fn count(&self, text: &str) -> Result<u8>;
}

fn main() {}
