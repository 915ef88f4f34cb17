//! How a built-in client finds its server, signs in and reports a failure.

mod clouds;
mod connections;
mod environment;
mod errors;
mod own_client;
mod secrets;

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use contract_runtime::model::ModelError;
use contract_runtime::{Contract, Model, Result};

const OPENAI: &str = "openai/test";

/// A contract for plain text, whose one user turn is `text`.
fn contract(model: &Model, text: impl Display) -> Contract<'static, String> {
    Contract::new("Answer.").conversation(text.to_string()).model(model)
}

fn ask(model: &Model) -> impl Future<Output = Result<String>> + use<> {
    contract(model, "Hello.").ask()
}

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// A model in this process that counts its requests.
struct Fake {
    model: Model,
    requests: Arc<AtomicUsize>,
}

impl Fake {
    /// Request n (from 0) fails with `fails(n)`, or else gets a greeting.
    fn new(fails: impl Fn(usize) -> Option<ModelError> + Send + Sync + 'static) -> Self {
        let requests = Arc::new(AtomicUsize::new(0));
        let count = requests.clone();
        let model = Model::from_fn(move |_| {
            std::future::ready(fails(count.fetch_add(1, SeqCst)).map_or(Ok("Hi."), Err))
        });
        Self { model, requests }
    }

    fn failing(error: ModelError) -> Self {
        Self::new(move |_| Some(error.clone()))
    }

    fn requests(&self) -> usize {
        self.requests.load(SeqCst)
    }
}
