//! How often this library and rstructor get a known answer exactly right, and at what cost.
//!
//! `eval BASE_URL MODEL [--tuning] [--verbose] [--no-ROW]…` runs on any server in OpenAI's format,
//! with the key in `OPENAI_API_KEY` if it needs one. `--tuning` takes the smaller set that prompts
//! may be tuned on. `--no-contract`, `--no-rstructor`, `--no-constrained` and `--no-free` skip rows.

mod meter;
mod tasks;

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, bail};
use contract_runtime::{Contract, Model};
use meter::{Meter, Schema};
use rstructor::{LLMClient, OpenAIClient};
use tasks::{Booking, CURRENT_TEXT, Order, Person, Set, Source, Task, Ticket};

// The same for both libraries, as is a temperature of 0.
const REMEDIES: usize = 3;
const MAX_TOKENS: u32 = 200;

enum Library {
    Contract { model: Model, verbose: bool },
    Rstructor(OpenAIClient),
}

#[derive(Default)]
struct Score {
    right: u64,
    wrong: u64,
    failed: u64,
    right_by_kind: Vec<String>,
}

impl Library {
    async fn ask<T: Task>(&self, text: &str) -> Option<T> {
        match self {
            Self::Contract { model, verbose } => {
                let contract = Contract::<T>::new(T::INSTRUCTION).input("text", text);
                let contract =
                    contract.post("check", |answer| answer.check(text)).verbose(*verbose);
                contract
                    .tries(REMEDIES)
                    .max_tokens(MAX_TOKENS)
                    .temperature(0)
                    .model(model)
                    .ask()
                    .await
                    .ok()
            }
            Self::Rstructor(client) => {
                text.clone_into(&mut CURRENT_TEXT.lock().unwrap());
                client.materialize(&contract_peers::prompt(T::INSTRUCTION, text)).await.ok()
            }
        }
    }

    async fn run<T: Task>(&self, set: Set, score: &mut Score) {
        let mut source = Source::new(set);
        let right_before = score.right;
        for _ in 0..if matches!(set, Set::Tuning) { 15 } else { 30 } {
            let (text, truth) = T::generate(&mut source);
            match self.ask::<T>(&text).await {
                Some(answer) if answer == truth => score.right += 1,
                Some(_) => score.wrong += 1,
                None => score.failed += 1,
            }
        }
        score.right_by_kind.push(format!("{} {}", score.right - right_before, T::KIND));
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, base_url, name, flags @ ..] = &arguments[..] else {
        bail!("usage: eval BASE_URL MODEL [--tuning] [--verbose] [--no-ROW]…");
    };
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let set = if has("--tuning") { Set::Tuning } else { Set::Report };

    println!(
        "| | Decoding | Exactly right | Wrong, as `Ok` | Errors | Calls | Tokens | Tokens for each right |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (library_name, schema) in [
        ("contract", Schema::Constrains),
        ("rstructor", Schema::Constrains),
        ("contract", Schema::Dropped),
        ("rstructor", Schema::MovedIntoPrompt),
    ] {
        let decoding = if schema == Schema::Constrains { "constrained" } else { "free" };
        if has(&format!("--no-{library_name}")) || has(&format!("--no-{decoding}")) {
            continue;
        }
        let (meter, url) = Meter::start(base_url, schema)?;
        let library = if library_name == "contract" {
            let model = Model::builder(format!("openai/{name}")).base_url(&url).build()?;
            Library::Contract { model, verbose: has("--verbose") }
        } else {
            let client = contract_peers::rstructor_client(&url)?.model(name.as_str());
            Library::Rstructor(client.max_retries(REMEDIES).max_tokens(MAX_TOKENS).temperature(0.0))
        };
        let mut score = Score::default();
        library.run::<Person>(set, &mut score).await;
        library.run::<Order>(set, &mut score).await;
        library.run::<Ticket>(set, &mut score).await;
        library.run::<Booking>(set, &mut score).await;

        let Score { right, wrong, failed, right_by_kind } = score;
        let (calls, tokens) = (meter.calls.load(Relaxed), meter.tokens.load(Relaxed));
        println!(
            "| {library_name} | {decoding} | {right} ({}) | {wrong} | {failed} | {calls} | {tokens} | {} |",
            right_by_kind.join(", "),
            tokens.checked_div(right).map_or("none right".into(), |each| each.to_string()),
        );
    }
    Ok(())
}
