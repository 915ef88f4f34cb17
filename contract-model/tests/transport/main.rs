//! What a `Model` does between a contract and a provider: retries, the gate and fallback.

mod budgets;
mod fallback;
mod gate;
mod headers;
mod jobs;
mod limits;
mod load;
mod patience;
mod retries;
mod unpolled;
mod waits;
mod wrapping;

use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_model::message::{Role, Turn};
use contract_runtime::model::{ModelError, Request};
use contract_runtime::{Contract, ErrorKind, Model, Result};
use tokio::time::{Instant, sleep};

const OPENAI: &str = "openai/test";

/// A contract for plain text, whose one user turn is `text`.
fn contract(model: &Model, text: impl Display) -> Contract<'static, String> {
    Contract::new("Answer.").conversation(text.to_string()).model(model)
}

fn ask(model: &Model) -> impl Future<Output = Result<String>> + use<> {
    contract(model, "Hello.").ask()
}

fn request(text: &str) -> Request {
    let mut request = Request::default();
    request.turns.push(Turn::new(Role::User, vec![text.into()]));
    request
}

fn said(request: &Request) -> String {
    request.turns[0].text().into_owned()
}

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn fault(kind: ErrorKind) -> ModelError {
    ModelError::new(kind, "no luck")
}

fn throttled(wait: Duration) -> ModelError {
    fault(ErrorKind::RateLimited).with_retry_after(wait)
}

/// A model in this process, for paused time, which notes each request.
struct Fake {
    model: Model,
    log: Arc<Mutex<Vec<(Duration, String)>>>,
}

impl Fake {
    /// After `latency`, request n (from 0) fails with `fails(n)`, or else gets its own text back.
    fn new(
        latency: Duration,
        fails: impl Fn(usize) -> Option<ModelError> + Send + Sync + 'static,
    ) -> Self {
        let (log, start) = (Arc::new(Mutex::new(Vec::new())), Instant::now());
        let requests = log.clone();
        let model = Model::from_fn(move |request| {
            let mut requests = requests.lock().unwrap();
            let failure = fails(requests.len());
            requests.push((start.elapsed(), said(&request)));
            async move {
                sleep(latency).await;
                failure.map_or_else(|| Ok(said(&request)), Err)
            }
        });
        Self { model, log }
    }

    fn healthy(latency: Duration) -> Self {
        Self::new(latency, |_| None)
    }

    fn failing(error: ModelError) -> Self {
        Self::new(Duration::ZERO, move |_| Some(error.clone()))
    }

    /// When each request came, in milliseconds.
    fn times(&self) -> Vec<u128> {
        self.log.lock().unwrap().iter().map(|(time, _)| time.as_millis()).collect()
    }

    fn texts(&self) -> Vec<String> {
        self.log.lock().unwrap().iter().map(|(_, text)| text.clone()).collect()
    }

    fn requests(&self) -> usize {
        self.log.lock().unwrap().len()
    }
}

/// Starts `count` numbered calls at once, each as a task, and checks that each gets its number back.
async fn all_at_once(model: &Model, count: usize) {
    let calls: Vec<_> = (0..count).map(|n| tokio::spawn(contract(model, n).ask())).collect();
    for (n, call) in calls.into_iter().enumerate() {
        assert_eq!(call.await.unwrap().unwrap(), n.to_string());
    }
}
