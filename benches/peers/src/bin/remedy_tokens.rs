//! The tokens (o200k) of eight remedies, when one field of a 50-item answer is wrong every time.

use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use axum::routing::post;
use axum::{Json, Router};
use contract_peers::mock::{completion, serve};
use contract_peers::{INSTRUCTION, Invoice, TEXT, our_model, prompt, rstructor_client};
use contract_runtime::Contract;
use rstructor::LLMClient;
use serde_json::{Value, json};

const POINTER: &str = "/items/17/qty";

/// The tokens of one request's messages, of its native schema, and of its reply.
type Cost = [usize; 3];

fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

/// A model that does as it is asked, patch or whole, and gets the one field wrong: in a new way each
/// time, or always in the same.
fn mock(repeats: bool) -> Result<(String, Arc<Mutex<Vec<Cost>>>)> {
    let costs = Arc::new(Mutex::new(Vec::new()));
    let seen = costs.clone();
    let answer = async move |Json(request): Json<Value>| {
        let mut seen = seen.lock().unwrap();
        let wrong = json!(if repeats { -1 } else { -1 - seen.len() as i64 });
        let schema = request["response_format"]["json_schema"]["schema"].to_string();
        let mut reply = json!({ POINTER: wrong });
        if !schema.contains(POINTER) {
            reply = json!(Invoice::with_items(50));
            *reply.pointer_mut(POINTER).unwrap() = wrong;
        }
        let messages =
            request["messages"].as_array().unwrap().iter().map(|message| &message["content"]);
        let sent = messages
            .map(|content| content.as_str().map_or_else(|| tokens(&content.to_string()), tokens));
        seen.push([sent.sum(), tokens(&schema), tokens(&reply.to_string())]);
        Json(completion(&json!({"role": "assistant", "content": reply.to_string()})))
    };
    Ok((serve(Router::new().route("/chat/completions", post(answer)))?, costs))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    println!(
        "| | First request | Its schema | Remedy 1 | Remedy 8 | Output of remedy 1 | All tokens of the call |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (name, repeats) in
        [("contract", false), ("contract, same mistake", true), ("rstructor", false)]
    {
        let (url, costs) = mock(repeats)?;
        let failed = if name == "rstructor" {
            let client = rstructor_client(&url)?.max_retries(8);
            client.materialize::<Invoice>(&prompt(INSTRUCTION, TEXT)).await.is_err()
        } else {
            let contract = Contract::<Invoice>::new(INSTRUCTION).input("text", TEXT);
            contract.model(our_model(&url)?).ask().await.is_err()
        };
        let costs = costs.lock().unwrap();
        ensure!(failed && costs.len() == 9, "{name} made {} requests", costs.len());
        let ([first, schema, _], [second, _, output], [last, ..]) = (costs[0], costs[1], costs[8]);
        let all: usize = costs.iter().flatten().sum();
        println!("| {name} | {first} | {schema} | {second} | {last} | {output} | {all} |");
    }
    Ok(())
}
