use contract_runtime::contract;

/// Count the words.
#[contract]
async fn count(text: &str);

fn main() {}
