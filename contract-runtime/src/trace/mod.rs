//! Spans, named by OpenTelemetry's conventions for generative AI.
//!
//! Every count is an `i64`, since OpenTelemetry has no unsigned type and would get a string.

mod capture;
mod chat;
mod messages;

use tracing::field::{Empty, debug};
use tracing::{Span, info_span};

pub(crate) use chat::{delivered, deltas, details, request};

use crate::prompt::{ToolCall, ToolResult};
use crate::report::{Failure, Purpose};
use crate::{ErrorKind, TARGET, Violations};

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
        contract.attempt = signed(index + 1),
        contract.purpose = ?purpose,
        contract.violations = Empty,
    )
}

pub(crate) fn rejected(attempt: &Span, violations: &Violations) {
    // Only the count: a check's message may quote the answer.
    attempt.record("contract.violations", signed(violations.len()));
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
        gen_ai.tool.type = "function",
        gen_ai.tool.call.id = call.id,
        gen_ai.tool.call.arguments = Empty,
        gen_ai.tool.call.result = Empty,
        error.type = Empty,
    );
    if capture::on_span(&span) {
        span.record("gen_ai.tool.call.arguments", &call.arguments);
    }
    span
}

pub(crate) fn tool_ended(span: &Span, result: &Result<ToolResult, Failure>) {
    match result {
        Ok(result) => {
            if capture::on_span(span) {
                span.record("gen_ai.tool.call.result", &result.content);
            }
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

/// A number that does not fit is left out, rather than changed.
fn signed(number: impl TryInto<i64>) -> Option<i64> {
    number.try_into().ok()
}
