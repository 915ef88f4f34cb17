use contract_runtime::{Result, contract};

fn is_short(text: &str) -> bool {
    text.len() < 9
}

/// Count the words.
#[contract(post = is_short)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
