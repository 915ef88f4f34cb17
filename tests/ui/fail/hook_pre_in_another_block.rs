use contract_runtime::{Result, contract};

struct Qa;

impl Qa {
    fn pre(&self) -> bool {
        true
    }
}

#[contract]
impl Qa {
    /// Count.
    async fn forward(&self, question: String) -> Result<u8>;
}

fn main() {}
