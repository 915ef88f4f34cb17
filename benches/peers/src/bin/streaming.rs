//! Client CPU time to stream a list in 4-byte chunks, taking each item as it is finished.

use anyhow::{Result, bail};
use contract_peers::mock::Mock;
use contract_peers::{
    Client, INSTRUCTION, Invoice, Item, TEXT, cpu_per_call, our_model, prompt, rstructor_client,
};
use contract_runtime::{CallExt, Event, Model, contract};
use futures_util::{StreamExt, TryStreamExt};
use rstructor::LLMClient;

/// Extract the invoice.
#[contract]
async fn extract(text: &str) -> Result<Invoice>;

async fn take_items(model: &Model) -> Result<usize> {
    let mut events = extract(TEXT).using(model).stream();
    let mut items: Vec<Item> = Vec::new();
    while let Some(event) = events.next().await {
        match event {
            Event::Partial(partial) => {
                for item in partial.items("/items", items.len()) {
                    items.push(item?);
                }
            }
            Event::Retry { .. } => items.clear(),
            Event::Done(invoice) => return invoice.map(|_| items.len()),
        }
    }
    bail!("no result")
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mock = Mock::start().await?;
    println!("| Items | contract, ms | rstructor, ms | Ratio |\n|---|---|---|---|");
    for (items, calls) in [(500, 10), (5000, 1)] {
        let theirs = rstructor_client(&mock.url("stream-items", items, 0))?;
        let clients = [
            Client::new("contract", our_model(&mock.url("stream", items, 0))?, take_items),
            Client::new("rstructor", theirs, async |client| {
                let prompt = prompt(INSTRUCTION, TEXT);
                Ok(client.materialize_iter::<Item>(&prompt).try_collect::<Vec<_>>().await?.len())
            }),
        ];
        let times = cpu_per_call(&clients, items, calls).await?;
        let [ours, theirs] = [0, 1].map(|client| times[client].as_secs_f64() * 1e3);
        println!("| {items} | {ours:.2} | {theirs:.2} | {:.2} |", ours / theirs);
    }
    Ok(())
}
