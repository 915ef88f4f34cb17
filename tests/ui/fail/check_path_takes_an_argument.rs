use contract_runtime::{Result, contract};

fn fits(count: &usize, text: &str) -> bool {
    *count <= text.len()
}

/// Count the words.
#[contract(post = fits)]
async fn count(text: &str) -> Result<usize>;

fn main() {}
