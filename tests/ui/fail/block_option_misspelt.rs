use contract_runtime::{Result, contract};

struct Qa;

#[contract(trys = 3)]
impl Qa {
    /// Answer the question.
    async fn forward(&self, question: String) -> Result<u8>;

    /// Count the words.
    #[contract]
    async fn count(&self, text: &str) -> Result<u8>;
}

fn main() {}
