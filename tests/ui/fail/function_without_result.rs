use contract_runtime::contract;

/// Count the words.
#[contract(post = |n| *n > 0)]
async fn count(text: &str) -> u8;

fn main() {}
