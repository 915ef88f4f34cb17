//! Spans, named by OpenTelemetry's conventions for generative AI.

use std::sync::LazyLock;

use serde::Serialize;
use tracing::field::{Empty, debug};
use tracing::{Span, info_span};

use crate::model::{Delivery, Model, Request, Stop};
use crate::prompt::{ToolCall, ToolResult};
use crate::report::{Failure, Purpose};
use crate::{ErrorKind, TARGET, Violations};

static CAPTURES_CONTENT: LazyLock<bool> = LazyLock::new(|| {
    std::env::var("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")
        .is_ok_and(|value| value.eq_ignore_ascii_case("true"))
});

pub(crate) fn contract(name: &str) -> Span {
    info_span!(
        target: TARGET,
        "invoke_agent",
        otel.name = format_args!("invoke_agent {name}"),
        otel.status_code = Empty,
        gen_ai.operation.name = "invoke_agent",
        gen_ai.agent.name = name,
        error.type = Empty,
    )
}

pub(crate) fn attempt(index: usize, purpose: Purpose) -> Span {
    info_span!(
        target: TARGET,
        "attempt",
        contract.attempt = index + 1,
        contract.purpose = ?purpose,
        contract.violations = Empty,
    )
}

pub(crate) fn rejected(attempt: &Span, violations: &Violations) {
    // Only the count: a check's message may quote the answer.
    attempt.record("contract.violations", violations.len());
}

pub(crate) fn request(attempt: &Span, model: &Model, request: &Request) -> Span {
    let (provider, name) = model.name().split_once('/').unwrap_or((model.name(), model.name()));
    let span = info_span!(
        target: TARGET,
        parent: attempt,
        "chat",
        otel.name = format_args!("chat {name}"),
        otel.kind = "client",
        otel.status_code = Empty,
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = registered_name(provider),
        gen_ai.request.model = name,
        gen_ai.request.temperature = request.temperature,
        gen_ai.request.seed = request.seed,
        gen_ai.request.max_tokens = request.max_tokens,
        gen_ai.output.type = if request.shape.is_some() { "json" } else { "text" },
        gen_ai.response.model = Empty,
        gen_ai.response.finish_reasons = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        http.request.resend_count = Empty,
        error.type = Empty,
        contract.request = Empty,
        contract.reply = Empty,
    );
    content(&span, "contract.request", request);
    span
}

pub(crate) fn delivered(span: &Span, delivery: &Delivery) {
    if span.is_disabled() {
        return;
    }
    let model = delivery.model.split_once('/').map_or(&*delivery.model, |(_, name)| name);
    span.record("gen_ai.response.model", model);
    span.record("http.request.resend_count", delivery.resends);
    let reply = match &delivery.reply {
        Ok(reply) => reply,
        Err(error) => return failed(span, error.kind()),
    };
    let finish_reason = match reply.stop {
        Stop::Done if reply.tool_calls().next().is_some() => "tool_call",
        Stop::Done => "stop",
        Stop::CutOff { .. } => "length",
        Stop::Refused(_) => "content_filter",
        _ => "error",
    };
    span.record("gen_ai.response.finish_reasons", debug([finish_reason]));
    span.record("gen_ai.usage.input_tokens", reply.usage.input);
    span.record("gen_ai.usage.output_tokens", reply.usage.output);
    span.record("gen_ai.usage.cache_read.input_tokens", reply.usage.cached);
    content(span, "contract.reply", reply);
}

/// `name` is the tool's, if the model asked for one that exists.
pub(crate) fn tool(name: &str, call: &ToolCall) -> Span {
    let span = info_span!(
        target: TARGET,
        "execute_tool",
        otel.name = format_args!("execute_tool {name}"),
        otel.status_code = Empty,
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = name,
        gen_ai.tool.call.id = call.id,
        gen_ai.tool.call.arguments = Empty,
        gen_ai.tool.call.result = Empty,
        error.type = Empty,
    );
    content(&span, "gen_ai.tool.call.arguments", &call.arguments);
    span
}

pub(crate) fn tool_ended(span: &Span, result: &Result<ToolResult, Failure>) {
    match result {
        Ok(result) => {
            content(span, "gen_ai.tool.call.result", &result.content);
            if result.is_error {
                failed(span, ErrorKind::Other);
            }
        }
        Err(failure) => failed(span, failure.kind),
    }
}

pub(crate) fn failed(span: &Span, kind: ErrorKind) {
    span.record("error.type", debug(kind));
    span.record("otel.status_code", "error");
}

fn content(span: &Span, field: &str, content: &impl Serialize) {
    if !span.is_disabled() && *CAPTURES_CONTENT {
        span.record(field, serde_json::to_string(content).ok());
    }
}

/// A provider's name in OpenTelemetry's registry, where that differs from its prefix.
fn registered_name(prefix: &str) -> &str {
    match prefix {
        "azure" => "azure.ai.openai",
        "gemini" => "gcp.gemini",
        other => other,
    }
}
