//! What a caller and a log learn of a failed request.

use std::fmt::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_runtime::model::{ModelError, Retry};
use contract_runtime::{Contract, ErrorKind};
use contract_tests::fixtures::rerun_with;
use contract_tests::server::{Response, Server};
use serde_json::json;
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

/// The error that a request with private text gets for this response.
async fn error_for(response: Response) -> ModelError {
    let server = Server::script([response]);
    let model = server.model(OPENAI).with_retry(Retry::default().attempts(1));
    let error =
        contract(&model, "Zoë Quixley owes 4711.\nThe key is late.").ask().await.unwrap_err();
    error.model_error().unwrap().clone()
}

#[tokio::test]
async fn an_error_shows_none_of_the_users_or_the_models_text() {
    let detail =
        json!({"detail": [{"loc": ["body", "messages", 1], "input": "Quixley owes 4711"}]});
    for response in [
        Response::new(422, detail),
        Response::error(400, "Bad content: 'Zoë Quixley owes 4711.'"),
        Response::error(400, "input_value='QUIX...ley owes 471', at 4711"),
        Response::error(400, r"Bad text Zo\u00eb Quixley\nowes"),
        Response::new(413, "<p>Zo%C3%AB+Quixley</p>"),
        Response::error(500, "cannot parse the output: Quibble"),
        Response::error(200, "Quibble"),
        Response::new(200, json!({"error": {"code": 400, "message": "Bad output: Quibble"}})),
        Response::new(200, json!({"error": {"code": "invalid_output", "message": "Quibble"}})),
    ] {
        let error = error_for(response).await;
        let shown = format!("{error} {error:?}").to_lowercase();
        assert!(["qui", "zo", "owes", "471"].iter().all(|word| !shown.contains(word)), "{shown}");
        assert!(error.provider_message().unwrap().to_lowercase().contains("qui"));
    }
}

#[tokio::test]
async fn an_error_shows_no_text_from_an_extra_field() {
    let server = Server::script([Response::error(400, "Bad metadata: Quixley")]);
    let model = server.builder(OPENAI).extra_body("metadata", json!({"users": ["Quixley"]}));
    let shown = ask(&model.build().unwrap()).await.unwrap_err().to_string();
    assert!(shown.contains("Bad metadata: …"), "{shown}");
}

#[tokio::test]
async fn an_error_still_says_what_is_wrong() {
    let message = "The value 'Quixley' is not a valid role";
    let body = json!({"error": {"message": message, "code": "invalid_value", "param": "metadata.Quixley"}});
    let error = error_for(Response::new(403, &body)).await;
    assert_eq!(
        error.to_string(),
        "invalid_value: in `metadata`: The value '…' is not a valid role (HTTP 403)"
    );
    assert_eq!((error.code(), error.provider_message()), (Some("invalid_value"), Some(message)));

    let without_request = ModelError::from_response(400, body.to_string()).to_string();
    assert_eq!(
        without_request,
        "invalid_value: in `metadata`: the server rejected the request (HTTP 400)"
    );
}

#[test]
fn an_overlong_prompt_is_told_from_other_rejections() {
    for (error, is_too_long) in [
        (json!({"code": "context_length_exceeded"}), true),
        (json!({"type": "exceed_context_size_error"}), true),
        (json!({"type": "too_many_prompt_tokens"}), true),
        (json!({"message": "prompt is too long: 9 tokens > 8 maximum"}), true),
        (json!({"message": "This model's maximum context length is 8 tokens."}), true),
        (
            json!({"message": "The input token count (9) exceeds the maximum number of tokens allowed"}),
            true,
        ),
        (
            json!({"message": "Provider returned error", "metadata": {"raw": r#"{"error": {"message": "prompt is too long"}}"#}}),
            true,
        ),
        (json!({"message": "tools[0].name is too long"}), false),
        (json!({"message": "Bad content: 'my prompt is too long'"}), false),
    ] {
        let read = ModelError::from_response(400, json!({"error": error}).to_string());
        assert_eq!(
            (read.kind(), read.is_prompt_too_long()),
            (ErrorKind::Rejected, is_too_long),
            "{error}"
        );
    }
}

#[test]
fn a_400_may_be_about_the_key_or_a_policy() {
    for (body, kind) in [
        (
            json!({"code": "Client specified an invalid argument", "error": "Incorrect API key provided: x"}),
            ErrorKind::Auth,
        ),
        (json!({"error": {"code": "cyber_policy"}}), ErrorKind::Refused),
        (
            json!({"error": {"innererror": {"code": "ResponsibleAIPolicyViolation"}}}),
            ErrorKind::Refused,
        ),
        (
            json!({"error": {"message": "Output blocked by content filtering policy"}}),
            ErrorKind::Refused,
        ),
    ] {
        assert_eq!(ModelError::from_response(400, body.to_string()).kind(), kind, "{body}");
    }
}

#[tokio::test]
async fn the_longer_of_two_waits_is_kept() {
    let busy = Response::error(429, "busy").header("retry-after-ms", 0).header("retry-after", 9000);
    assert_eq!(error_for(busy).await.retry_after(), Some(seconds(9000)));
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

#[tokio::test]
async fn each_adaptation_is_a_warning() {
    if rerun_with(&[]).is_some() {
        return;
    }
    let lines = Lines::default();
    let _guard = tracing::subscriber::set_default(Registry::default().with(lines.clone()));
    let server = Server::script([Response::error(400, "No seed"), Response::chat("Hi.")]);
    contract(&server.model(OPENAI), "Hello.").seed(1).ask().await.unwrap();
    let warning = r#"WARN contract message=adapting the request model="openai/test" adaptation=without `seed`"#;
    assert!(lines.0.lock().unwrap().contains(&warning.to_owned()), "{:?}", lines.0);
}
