//! A contract whose requests, remedies included, go through a client of your own.
//!
//! `cargo run --example own_client`

use std::sync::Arc;

use contract_runtime::model::{ModelError, Request};
use contract_runtime::{CallExt, ErrorKind, Model, Result, Violation, contract};

/// Stands for the client that you already have. So that this runs anywhere, no model is behind it:
/// it gives a wrong answer first, and the right one once it has been corrected.
struct Gateway;

impl Gateway {
    #[expect(clippy::unused_async, reason = "a real client waits for the network")]
    async fn chat(&self, messages: &[(&str, String)]) -> std::io::Result<String> {
        if let Some((_, text)) = messages.last() {
            println!("the gateway is sent:\n{text}\n");
        }
        let corrected = messages.iter().any(|(role, _)| *role == "assistant");
        Ok(if corrected { "Paris" } else { "Lyon" }.into())
    }
}

struct Qa {
    model: Model,
}

#[contract(tries = 2)]
impl Qa {
    fn new(client: Arc<Gateway>) -> Self {
        let model = Model::from_fn(move |request| {
            let client = client.clone();
            async move {
                let reply = client.chat(&messages(&request)).await;
                // The kind says whether the same request is worth sending again.
                reply.map_err(|error| ModelError::new(ErrorKind::Transport, error.to_string()))
            }
        });
        Self { model }
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn post(&self, answer: &str, passage: &str) -> Result<(), Violation> {
        if passage.contains(answer) {
            Ok(())
        } else {
            Err("must be copied from the passage".into())
        }
    }

    /// Answer the question with words from the passage.
    async fn forward(&self, passage: &str, question: &str) -> Result<String>;
}

/// A request, in the form that the client takes.
fn messages(request: &Request) -> Vec<(&'static str, String)> {
    let turns = request.turns.iter().map(|turn| (turn.role().as_str(), turn.text().into_owned()));
    [("system", request.system.to_string())].into_iter().chain(turns).collect()
}

#[tokio::main]
async fn main() -> Result<()> {
    let qa = Qa::new(Arc::new(Gateway));
    let call = qa.forward("The Louvre is a museum in Paris.", "Where is the Louvre?");
    let (answer, report) = call.with_report().await;
    println!("{}, after {} attempts", answer?, report.attempts.len());
    Ok(())
}
