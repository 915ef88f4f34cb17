use contract_runtime::{Result, contract};

/// Count.
#[contract(pre_remedy = true, pre = || !words.is_empty())]
async fn count(words: Vec<&str>) -> Result<u8>;

fn main() {}
