use contract_runtime::{Result, contract};

#[derive(serde::Deserialize)]
struct Person {
    name: String,
}

/// Count the words.
#[contract(post = |p| text.contains(&p.name))]
async fn extract(text: &str) -> Result<Person>;

fn main() {}
