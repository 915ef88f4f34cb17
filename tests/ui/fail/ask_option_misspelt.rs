use contract_runtime::{Result, contract};

/// Count the words.
#[contract]
async fn count(text: &str) -> Result<u8> {
    let count = ask!("{text}"; temprature = 0.5).await?;
    Ok(count + 1)
}

fn main() {}
