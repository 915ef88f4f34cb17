//! Spans as an OpenTelemetry exporter gets them.
//!
//! Each test runs in a process of its own: the variable is read once, and whether a span is wanted
//! is cached across threads.

use std::time::Duration;

use contract_runtime::model::{BoxFuture, Deltas, ModelError, Provider, Reply, Request, Usage};
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{CallExt, Contract, ErrorKind, Media, Model, Result, contract, tool};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, rerun_with};
use futures_util::StreamExt;
use opentelemetry::trace::{SpanKind, Status, TracerProvider};
use opentelemetry::{KeyValue, Value};
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider, SpanData};
use serde_json::json;
use tracing_subscriber::layer::SubscriberExt;

const CAPTURE: &str = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";
const DETAILS: &str = "gen_ai.client.inference.operation.details";

/// Look a person up.
#[tool]
async fn lookup(name: String) -> Result<String> {
    Contract::new("Describe.").name("describe").input("name", &name).ask().await
}

/// Extract the person.
#[contract(tools = [lookup], tries = 1, seed = 4, max_tokens = 500, temperature = 0.5, effort = "low")]
async fn extract(text: &str) -> Result<Person>;

/// Runs the test again under each value, and says whether this is the process that did so.
fn reran_capturing(values: &[&str]) -> bool {
    values.iter().all(|value| rerun_with(&[(CAPTURE, value)]).is_some())
}

/// The spans of some work, in the order of their ends.
async fn exported(work: impl Future) -> Vec<SpanData> {
    let exporter = InMemorySpanExporter::default();
    let provider = SdkTracerProvider::builder().with_simple_exporter(exporter.clone()).build();
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("test"));
    let _guard = tracing::subscriber::set_default(tracing_subscriber::registry().with(layer));
    work.await;
    // Lets the tasks of finished requests end.
    tokio::time::sleep(Duration::from_secs(1)).await;
    exporter.get_finished_spans().unwrap()
}

/// A tool call with a contract inside it, a wrong answer, and then `last_reply`.
async fn conversation(last_reply: &str) -> Vec<SpanData> {
    let mut usage = Usage::new(20, 7);
    (usage.cached, usage.cache_write, usage.reasoning) = (11, 5, 3);
    let mut call = tool_call("lookup", r#"{"name": "Ada"}"#).with_usage(usage);
    (call.id, call.model) = (Some("resp_1".into()), Some("served-0104".into()));
    let script = Script::new([call]).then("Ada is a countess.").then(TOO_OLD).then(last_reply);
    exported(async { extract("All about Ada").using(script).await }).await
}

fn named<'a>(spans: &'a [SpanData], operation: &str) -> Vec<&'a SpanData> {
    spans.iter().filter(|span| span.name.starts_with(operation)).collect()
}

fn find(attributes: &[KeyValue], key: &str) -> Option<Value> {
    attributes.iter().find(|it| it.key.as_str() == key).map(|it| it.value.clone())
}

fn json_of(attributes: &[KeyValue], key: &str) -> serde_json::Value {
    serde_json::from_str(&find(attributes, key).expect(key).as_str()).unwrap()
}

/// The operations from the root down to `span`.
fn path(spans: &[SpanData], span: &SpanData) -> String {
    let operation = span.name.split(' ').next().unwrap().replace("invoke_agent", "agent");
    match spans.iter().find(|parent| parent.span_context.span_id() == span.parent_span_id) {
        Some(parent) => format!("{}/{operation}", path(spans, parent)),
        None => operation,
    }
}

#[tokio::test(start_paused = true)]
async fn contracts_attempts_requests_and_tools_nest_and_hold_no_content() {
    if reran_capturing(&["", "NO_CONTENT", "false", "everything"]) {
        return;
    }
    let spans = conversation(TOO_OLD).await;
    let mut paths: Vec<_> = spans.iter().map(|span| path(&spans, span)).collect();
    paths.sort();
    let expected = [
        "agent",
        "agent/attempt",
        "agent/attempt",
        "agent/attempt",
        "agent/attempt/chat",
        "agent/attempt/chat",
        "agent/attempt/chat",
        "agent/attempt/execute_tool",
        "agent/attempt/execute_tool/agent",
        "agent/attempt/execute_tool/agent/attempt",
        "agent/attempt/execute_tool/agent/attempt/chat",
    ];
    assert_eq!(paths, expected);
    assert!(!format!("{spans:?}").contains("Ada"), "{spans:?}");

    let contract = named(&spans, "invoke_agent extract")[0];
    assert!(matches!(contract.status, Status::Error { .. }));
    assert_eq!(find(&contract.attributes, "error.type"), Some("Exhausted".into()));
}

#[tokio::test(start_paused = true)]
async fn attributes_have_the_names_and_types_of_the_conventions() {
    if reran_capturing(&[""]) {
        return;
    }
    let spans = conversation(TOO_OLD).await;
    let (chats, tool) = (named(&spans, "chat"), named(&spans, "execute_tool lookup")[0]);
    let remedy = named(&spans, "attempt").pop().unwrap();
    assert_eq!(chats[0].span_kind, SpanKind::Client);
    for (span, key, value) in [
        (chats[0], "gen_ai.request.reasoning.level", "low".into()),
        (chats[0], "gen_ai.request.seed", Value::I64(4)),
        (chats[0], "gen_ai.request.max_tokens", Value::I64(500)),
        (chats[0], "gen_ai.request.temperature", Value::F64(0.5)),
        (chats[0], "gen_ai.response.id", "resp_1".into()),
        (chats[0], "gen_ai.response.model", "served-0104".into()),
        (chats[0], "gen_ai.response.finish_reasons", r#"["tool_call"]"#.into()),
        (chats[0], "gen_ai.usage.input_tokens", Value::I64(20)),
        (chats[0], "gen_ai.usage.output_tokens", Value::I64(7)),
        (chats[0], "gen_ai.usage.cache_read.input_tokens", Value::I64(11)),
        (chats[0], "gen_ai.usage.cache_write.input_tokens", Value::I64(5)),
        (chats[0], "gen_ai.usage.reasoning.output_tokens", Value::I64(3)),
        (chats[0], "http.request.resend_count", Value::I64(0)),
        (tool, "gen_ai.tool.name", "lookup".into()),
        (tool, "gen_ai.tool.type", "function".into()),
        (remedy, "contract.purpose", "Remedy".into()),
        (remedy, "contract.violations", Value::I64(1)),
    ] {
        assert_eq!(find(&span.attributes, key), Some(value), "{key}");
    }
    for unknown in ["gen_ai.response.model", "gen_ai.usage.input_tokens", "gen_ai.request.stream"] {
        assert_eq!(find(&chats[1].attributes, unknown), None, "{unknown}");
    }
}

/// Answers in pieces, two seconds apart, unless its name says that it has no credit.
struct Named(String);

impl Provider for Named {
    fn name(&self) -> &str {
        &self.0
    }

    fn supports_tools(&self) -> bool {
        true
    }

    fn complete<'a>(
        &'a self,
        _: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            if self.0.ends_with("/spent") {
                return Err(ModelError::new(ErrorKind::Quota, "no credit"));
            }
            for piece in ADA.split_inclusive(',') {
                tokio::time::sleep(Duration::from_secs(2)).await;
                if let Some(deltas) = deltas {
                    deltas.send(piece).await;
                }
            }
            Ok(ADA.into())
        })
    }
}

fn model(name: &str) -> Model {
    Model::new(Named(name.into()))
}

#[tokio::test(start_paused = true)]
async fn providers_have_their_registered_names() {
    if reran_capturing(&[""]) {
        return;
    }
    for (prefix, registered) in [
        ("anthropic", "anthropic"),
        ("azure", "azure.ai.openai"),
        ("bedrock", "aws.bedrock"),
        ("gemini", "gcp.gemini"),
        ("mistral", "mistral_ai"),
        ("openai-chat", "openai"),
        ("openai-responses", "openai"),
        ("vertex", "gcp.vertex_ai"),
        ("xai", "x_ai"),
    ] {
        let model = model(&format!("{prefix}/maker/name"));
        let spans = exported(async { extract("").using(model).await }).await;
        let chat = &named(&spans, "chat maker/name")[0].attributes;
        assert_eq!(find(chat, "gen_ai.provider.name"), Some(registered.into()));
        assert_eq!(find(chat, "gen_ai.request.model"), Some("maker/name".into()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_fallback_is_named_beside_the_model_that_was_asked_for() {
    if reran_capturing(&[""]) {
        return;
    }
    let model = model("a/spent").or(model("b/second"));
    let spans = exported(async { extract("").using(model).await }).await;
    let chat = named(&spans, "chat spent")[0];
    assert_eq!(find(&chat.attributes, "contract.model"), Some("b/second".into()));
    assert_eq!(chat.status, Status::Unset);
}

#[tokio::test(start_paused = true)]
async fn content_is_on_the_spans_in_the_standard_form_when_asked_for() {
    if reran_capturing(&["SPAN_ONLY", "span_and_event", "true"]) {
        return;
    }
    let spans = conversation(ADA).await;
    let chats = named(&spans, "chat");
    let (first, after_tool) = (&chats[0].attributes, &chats[2].attributes);
    let instructions = &json_of(first, "gen_ai.system_instructions")[0];
    assert_eq!(instructions["type"], "text");
    assert!(instructions["content"].as_str().unwrap().starts_with("Extract the person."));
    let definition = &json_of(first, "gen_ai.tool.definitions")[0];
    assert_eq!(definition["parameters"]["properties"]["name"]["type"], "string");

    let input = json_of(after_tool, "gen_ai.input.messages");
    assert_eq!(input[0]["role"], "user");
    assert!(input[0]["parts"][0]["content"].as_str().unwrap().contains("All about Ada"));
    let id = &input[1]["parts"][0]["id"];
    let call =
        json!({ "type": "tool_call", "id": id, "name": "lookup", "arguments": { "name": "Ada" } });
    assert_eq!(input[1], json!({ "role": "assistant", "parts": [call] }));
    let result =
        json!({ "type": "tool_call_response", "id": id, "response": "Ada is a countess." });
    assert_eq!(input[2], json!({ "role": "tool", "parts": [result] }));

    let parts = json!([{ "type": "text", "content": ADA }]);
    let output = json!([{ "role": "assistant", "parts": parts, "finish_reason": "stop" }]);
    assert_eq!(json_of(&chats[3].attributes, "gen_ai.output.messages"), output);

    let tool = &named(&spans, "execute_tool")[0].attributes;
    assert_eq!(json_of(tool, "gen_ai.tool.call.arguments"), json!({ "name": "Ada" }));
    assert_eq!(find(tool, "gen_ai.tool.call.result"), Some("Ada is a countess.".into()));
}

#[tokio::test(start_paused = true)]
async fn captured_media_have_no_large_content_and_no_query() {
    if reran_capturing(&["SPAN_ONLY"]) {
        return;
    }
    let files = [
        Media::bytes("image/png", [1, 2, 3]),
        Media::bytes("application/pdf", vec![0; 100_000]),
        Media::url("audio/wav", "https://example.com/a.wav?sig=secret"),
        Media::bytes("text/csv", "a,b"),
    ];
    let contract =
        Contract::<bool>::new("Look.").input("files", &files).model(Script::new(["true"]));
    let spans = exported(async { contract.ask().await }).await;
    let input = json_of(&named(&spans, "chat")[0].attributes, "gen_ai.input.messages");
    let expected = [
        json!({ "type": "blob", "mime_type": "image/png", "modality": "image", "content": "AQID" }),
        json!({ "type": "blob", "mime_type": "application/pdf", "modality": "document", "content": "" }),
        json!({ "type": "uri", "mime_type": "audio/wav", "modality": "audio", "uri": "https://example.com/a.wav" }),
        json!({ "type": "text", "content": "a,b" }),
    ];
    assert_eq!(input[0]["parts"].as_array().unwrap()[..4], expected);
}

#[tokio::test(start_paused = true)]
async fn content_is_in_events_only_when_asked_for_there() {
    if reran_capturing(&["EVENT_ONLY", "SPAN_AND_EVENT", "SPAN_ONLY"]) {
        return;
    }
    let mode = std::env::var(CAPTURE).unwrap();
    let spans = conversation(ADA).await;
    let on_spans = spans.iter().any(|span| format!("{:?}", span.attributes).contains("Ada"));
    assert_eq!(on_spans, mode.contains("SPAN"));

    let last = named(&spans, "chat")[3];
    let event = last.events.iter().find(|event| event.name == DETAILS);
    assert_eq!(event.is_some(), mode.contains("EVENT"));
    if let Some(event) = event {
        assert_eq!(json_of(&event.attributes, "gen_ai.input.messages")[2]["role"], "tool");
        let output = json_of(&event.attributes, "gen_ai.output.messages");
        assert_eq!(output[0]["parts"][0]["content"], ADA);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stream_is_marked_and_its_first_text_is_timed() {
    if reran_capturing(&[""]) {
        return;
    }
    let model = model("a/slow");
    let spans = exported(async { extract("").using(model).stream().count().await }).await;
    let chat = &named(&spans, "chat")[0].attributes;
    assert_eq!(find(chat, "gen_ai.request.stream"), Some(true.into()));
    assert_eq!(find(chat, "gen_ai.response.time_to_first_chunk"), Some(2.0.into()));
}
