//! What a caller and a log learn of a failed request.

use std::fmt::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_runtime::model::ModelError;
use contract_runtime::{Contract, ErrorKind};
use contract_tests::fixtures::rerun_with;
use contract_tests::server::{Response, Server};
use tracing::Event;
use tracing::field::Field;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::Registry;

use crate::{Fake, OPENAI, ask, contract, seconds};

fn throttled(wait: Duration) -> ModelError {
    ModelError::new(ErrorKind::RateLimited, "no luck").with_retry_after(wait)
}

#[tokio::test]
async fn an_error_gives_the_status_the_request_id_and_the_wait() {
    let busy = Response::error(429, "slow down").header("retry-after", 9000);
    let server = Server::script([busy.header("x-request-id", "req-7")]);
    let error = ask(&server.model(OPENAI)).await.unwrap_err();
    let cause = error.model_error().unwrap();
    assert_eq!(
        (cause.status(), cause.request_id(), cause.retry_after()),
        (Some(429), Some("req-7"), Some(seconds(9000)))
    );

    let model = Fake::new(|_| None).model;
    let error = Contract::<u8>::new("Count.").conversation("Hello.").model(model).tries(0).ask();
    assert!(error.await.unwrap_err().model_error().is_none());
}

#[tokio::test(start_paused = true)]
async fn a_call_that_the_gate_turns_away_has_the_wait_that_is_left() {
    let fake = Fake::failing(throttled(seconds(30)));
    let hasty = || contract(&fake.model, "Hello.").timeout(seconds(5)).ask();
    hasty().await.unwrap_err();
    tokio::time::sleep(seconds(10)).await;
    let wait = hasty().await.unwrap_err().model_error().unwrap().retry_after();
    assert_eq!((wait, fake.requests()), (Some(seconds(20)), 1));
}

#[tokio::test]
async fn a_404_points_to_the_base_url_and_the_name_without_the_path_or_query() {
    let server = Server::script([Response::new(404, "")]);
    let model = server.builder("openai/gtp").base_url(format!("{}/hush?k=psst", server.url()));
    let error = ask(&model.build().unwrap()).await.unwrap_err().to_string();
    for shown in ["base URL", server.url(), "\"gtp\""] {
        assert!(error.contains(shown), "{error}");
    }
    assert!(!error.contains("hush") && !error.contains("psst"), "{error}");
}

#[derive(Clone, Default)]
struct Lines(Arc<Mutex<Vec<String>>>);

impl Layer<Registry> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, Registry>) {
        let mut line = format!("{} {}", event.metadata().level(), event.metadata().target());
        event.record(&mut |field: &Field, value: &dyn std::fmt::Debug| {
            write!(line, " {field}={value:?}").unwrap();
        });
        self.0.lock().unwrap().push(line);
    }
}

#[tokio::test(start_paused = true)]
async fn each_resend_is_logged_without_the_providers_text() {
    // In a process of its own: whether an event is wanted is cached across threads.
    if rerun_with(&[]).is_some() {
        return;
    }
    let lines = Lines::default();
    let _guard = tracing::subscriber::set_default(Registry::default().with(lines.clone()));
    let faults = [
        ModelError::new(ErrorKind::Transport, "no luck").with_retry_after(seconds(1)),
        throttled(seconds(2)),
    ];
    ask(&Fake::new(move |n| faults.get(n).cloned()).model).await.unwrap();
    assert_eq!(
        *lines.0.lock().unwrap(),
        [
            r#"WARN contract message=sending again model="from_fn" kind=Transport wait=1s"#,
            r#"INFO contract message=sending again model="from_fn" kind=RateLimited wait=2s"#,
        ]
    );
}
