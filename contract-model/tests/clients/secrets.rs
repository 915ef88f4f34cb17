//! Where a key must never turn up.

use std::fmt::Write;
use std::sync::{Arc, Mutex};

use contract_runtime::{CallExt, ErrorKind, Model};
use contract_tests::fixtures::rerun_with;
use contract_tests::server::{KEY, Response, Server};
use reqwest::redirect::Policy;
use serde_json::json;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::{OPENAI, ask};

/// Every field of every span and event.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<String>>);

impl Log {
    fn writer(&self) -> impl FnMut(&Field, &dyn std::fmt::Debug) {
        |_, value| write!(self.0.lock().unwrap(), "{value:?} ").unwrap()
    }
}

impl<S: tracing::Subscriber> Layer<S> for Log {
    fn on_new_span(&self, span: &Attributes<'_>, _: &Id, _: Context<'_, S>) {
        span.record(&mut self.writer());
    }

    fn on_record(&self, _: &Id, values: &Record<'_>, _: Context<'_, S>) {
        values.record(&mut self.writer());
    }

    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        event.record(&mut self.writer());
    }
}

#[tokio::test]
async fn a_key_that_the_server_echoes_is_in_no_error_report_or_log() {
    // Other tests' threads would race this one for tracing's cache of who listens.
    if rerun_with(&[]).is_some() {
        return;
    }
    let log = Log::default();
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(log.clone()))
        .unwrap();
    let escaped = KEY.replace('-', "\\u002d");
    let refusal = json!({"choices": [{"message": {"refusal": KEY}}]});
    for echo in [
        Response::error(401, &format!("Incorrect key: {KEY}")),
        Response::error(200, KEY).header("x-request-id", KEY),
        Response::new(500, format!("<p>authorization: Bearer {KEY}</p>")),
        Response::new(400, format!(r#"{{"echo": {{"key": "{escaped}"}}}}"#)),
        Response::error(400, &format!("{}{KEY}", "x".repeat(585))),
        Response::new(200, json!({"choices": KEY})),
        Response::new(200, refusal),
        Response::chat(KEY),
    ] {
        for name in [OPENAI, "anthropic/test", "gemini/test"] {
            let server = Server::script([echo.clone()]);
            let (result, report) = ask(&server.model(name)).with_report().await;
            let (builder, json) = (server.builder(name), serde_json::to_string(&report).unwrap());
            let shown =
                format!("{result:?} {report:?} {json} {builder:?} {:?}", server.model(name));
            assert!(!shown.contains(&KEY[..12]) && !shown.contains(&escaped), "{shown}");
        }
    }
    let log = log.0.lock().unwrap();
    assert!(log.contains("sending again") && !log.contains(&KEY[..12]), "{log}");
}

#[tokio::test]
async fn headers_and_the_query_are_secrets_too() {
    let server = Server::with(|request| Response::error(403, &format!("{request:?}")));
    let builder = Model::builder(OPENAI).api_key("").header("x-token", "Basic hush-header");
    let model = builder.base_url(format!("{}/v1?code=hush-query", server.url())).build().unwrap();
    let error = ask(&model).await.unwrap_err();
    let error = error.model_error().unwrap().provider_message().unwrap();

    assert!(error.contains("x-token") && !error.contains("hush"), "{error}");
    assert_eq!(server.requests()[0].path, "/v1/chat/completions?code=hush-query");
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused_without_being_quoted() {
    let server = Server::script([Response::chat("Hi.")]);
    let builder = || server.builder(OPENAI);
    for builder in [
        builder().api_key("hush\nhush"),
        builder().header("x-token: hush", ""),
        builder().base_url(server.url().replace("//", "//ada:hush@")),
        builder().base_url("hush"),
    ] {
        assert!(!format!("{:?}", builder.build().unwrap_err()).contains("hush"));
    }
}

#[tokio::test]
async fn a_redirect_is_never_followed() {
    let target = Server::script([Response::chat("Hi.")]);
    for status in [301, 302, 303, 307, 308] {
        let server = Server::script([Response::new(status, "").header("location", target.url())]);
        let ours = server.builder("anthropic/test");
        let following = ours.clone().client(|it| it.no_proxy().redirect(Policy::limited(5)));
        for builder in [ours, following] {
            let error = ask(&builder.build().unwrap()).await.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Config);
        }
        assert_eq!(server.requests().len(), 2);
    }
    assert!(target.requests().is_empty());
}

#[tokio::test]
async fn a_fallback_gets_its_own_key_and_no_other() {
    let (a, b) =
        (Server::script([Response::error(402, "Pay")]), Server::script([Response::chat("Hi.")]));
    let second = b.builder("groq/test").api_key("second").build().unwrap();
    let (answer, report) = ask(&a.model("anthropic/test").or(second)).with_report().await;

    assert_eq!(answer.unwrap(), "Hi.");
    assert_eq!(report.attempts[0].model.as_deref(), Some("groq/test"));
    assert!(!format!("{:?}", b.requests()).contains(KEY));
}
