//! Reads a person's name and age from a text, with no key and no server.
//!
//! `cargo run --example quickstart -- "Our neighbour Tom Berg turned 58 last week."`

use contract_runtime::{CallExt, Result, contract};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize, JsonSchema)]
struct Person {
    name: String,
    #[schemars(range(max = 120))]
    age: u8,
}

/// Extract the name and age of the person in the text.
#[contract(
    examples = [("At 52, Joan Pike still swims daily.", Person { name: "Joan Pike".into(), age: 52 })],
    post = [|person| text.contains(&person.name), |person| text.contains(&person.age.to_string())],
    tries = 2,
    graceful = true,
)]
async fn extract(text: &str) -> Result<Option<Person>>;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let text = if words.is_empty() {
        "Maria Lopez, a 34-year-old engineer, moved to Lisbon in 2021.".into()
    } else {
        words.join(" ")
    };

    let model = contract_examples::model().await?;
    match extract(&text).using(model).await? {
        Some(Person { name, age }) => println!("name: {name}\nage: {age}"),
        None => println!("No person with a name and an age was found."),
    }
    Ok(())
}
