use contract_runtime::{Result, contract};

fn is_known(_: &u8) -> std::io::Result<()> {
    Ok(())
}

/// Count the words.
#[contract(post = is_known)]
async fn count(text: &str) -> Result<u8>;

fn main() {}
