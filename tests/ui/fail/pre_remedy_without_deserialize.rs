use contract_runtime::{Result, contract};

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Person {
    name: String,
}

/// Count the words.
#[contract(pre_remedy = true, pre = || !person.name.is_empty())]
async fn count(person: Person) -> Result<u8>;

fn main() {}
