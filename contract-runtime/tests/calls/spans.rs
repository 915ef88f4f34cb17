use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use contract_runtime::testing::{Script, tool_call};
use contract_runtime::{CallExt, Contract, Result, contract, tool};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, costing, rerun_with};
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::Registry;

#[derive(Clone, Debug)]
struct Span {
    /// The names from the root down.
    path: String,
    fields: BTreeMap<&'static str, String>,
}

#[derive(Clone, Default)]
struct Spans(Arc<Mutex<Vec<(Id, Span)>>>);

impl Span {
    fn visitor(&mut self) -> impl FnMut(&Field, &dyn std::fmt::Debug) {
        |field, value| drop(self.fields.insert(field.name(), format!("{value:?}").replace('"', "")))
    }
}

impl Layer<Registry> for Spans {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, Registry>) {
        let names: Vec<_> =
            context.span_scope(id).unwrap().from_root().map(|span| span.name()).collect();
        let mut span = Span { path: names.join("/"), fields: BTreeMap::new() };
        attributes.record(&mut span.visitor());
        self.0.lock().unwrap().push((id.clone(), span));
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, _: Context<'_, Registry>) {
        let mut spans = self.0.lock().unwrap();
        let (_, span) = spans.iter_mut().rfind(|(known, _)| known == id).unwrap();
        values.record(&mut span.visitor());
    }
}

/// Look a person up.
#[tool]
async fn lookup(name: String) -> Result<String> {
    Contract::new("Describe.").name("describe").input("name", &name).ask().await
}

/// Extract the person.
#[contract(tools = [lookup], tries = 1, seed = 4)]
async fn extract(text: &str) -> Result<Person>;

/// In a process of its own: whether a span is wanted is cached across threads.
async fn spans_of(last_reply: &str) -> Vec<Span> {
    let spans = Spans::default();
    let _guard = tracing::subscriber::set_default(Registry::default().with(spans.clone()));
    let call = costing(tool_call("lookup", r#"{"name": "Ada"}"#), 20, 7);
    let script = Script::new([call]).then("Ada is a countess.").then(TOO_OLD).then(last_reply);
    let _ = extract("All about Ada").using(script).await;
    spans.0.lock().unwrap().iter().map(|(_, span)| span.clone()).collect()
}

#[tokio::test(start_paused = true)]
async fn contracts_attempts_requests_and_tools_have_spans_without_content() {
    if rerun_with(&[("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")]).is_some() {
        return;
    }
    let spans = spans_of(TOO_OLD).await;
    let paths: Vec<_> =
        spans.iter().map(|span| span.path.replace("invoke_agent", "agent")).collect();
    let expected = [
        "agent",
        "agent/attempt",
        "agent/attempt/chat",
        "agent/attempt/execute_tool",
        "agent/attempt/execute_tool/agent",
        "agent/attempt/execute_tool/agent/attempt",
        "agent/attempt/execute_tool/agent/attempt/chat",
        "agent/attempt",
        "agent/attempt/chat",
        "agent/attempt",
        "agent/attempt/chat",
    ];
    assert_eq!(paths, expected);
    for (span, field, value) in [
        (0, "otel.name", "invoke_agent extract"),
        (0, "error.type", "Exhausted"),
        (2, "gen_ai.request.seed", "4"),
        (2, "gen_ai.usage.output_tokens", "7"),
        (2, "gen_ai.response.finish_reasons", "[tool_call]"),
        (3, "gen_ai.tool.name", "lookup"),
        (7, "contract.violations", "1"),
        (9, "contract.purpose", "Remedy"),
    ] {
        assert_eq!(spans[span].fields[field], value);
    }
    assert!(!format!("{spans:?}").contains("Ada"), "{spans:?}");
}

#[tokio::test(start_paused = true)]
async fn spans_hold_content_when_the_standard_variable_asks() {
    if rerun_with(&[("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")]).is_some() {
        return;
    }
    let spans = spans_of(ADA).await;
    assert!(spans[2].fields["contract.request"].contains("All about Ada"));
    assert!(spans[3].fields["gen_ai.tool.call.result"].contains("countess"));
    assert!(spans[10].fields["contract.reply"].contains("36"));
}
