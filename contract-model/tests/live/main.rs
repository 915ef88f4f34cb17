//! The built-in clients against real servers, each at the URL in its variable.
//!
//! ```sh
//! CONTRACT_LIVE_URL=http://127.0.0.1:8080 \
//!   cargo test -p contract-model --test live llamacpp -- --ignored
//! CONTRACT_OLLAMA_URL=http://127.0.0.1:11434 CONTRACT_OLLAMA_MODEL=NAME \
//!   cargo test -p contract-model --test live ollama -- --ignored --test-threads 1
//! ```

mod llamacpp;
mod ollama;

use contract_runtime::{CallExt, Contract, Event, Model, Report, Result};
use futures_util::StreamExt;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

struct Run<T> {
    result: Result<T>,
    report: Report,
    partials: usize,
}

/// Runs the contract plain, and then streamed.
async fn both<T: DeserializeOwned + JsonSchema>(
    model: &Model,
    contract: Contract<'_, T>,
) -> [Run<T>; 2] {
    let contract = contract.model(model).temperature(0.0).timeout(600);
    let (result, report) = contract.clone().ask().with_report().await;
    let plain = Run { result, report, partials: 0 };

    let (mut events, mut partials) = (contract.ask().with_report().stream(), 0);
    loop {
        match events.next().await.unwrap() {
            Event::Done((result, report)) => return [plain, Run { result, report, partials }],
            event => partials += usize::from(matches!(event, Event::Partial(_))),
        }
    }
}
