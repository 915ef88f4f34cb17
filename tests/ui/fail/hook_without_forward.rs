use contract_runtime::{Result, contract};

struct Qa;

#[contract]
impl Qa {
    fn post(&self, count: &u8) -> bool {
        *count > 0
    }

    /// Count the words.
    #[contract]
    async fn count(&self, text: &str) -> Result<u8>;
}

fn main() {}
