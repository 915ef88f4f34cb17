//! The span of one request to a model, with its resends and fallbacks.

use std::sync::{Arc, Once};

use tokio::time::Instant;
use tracing::field::{Empty, debug};
use tracing::{Span, info, info_span};

use super::{capture, failed, messages, signed};
use crate::TARGET;
use crate::model::{Delivery, Deltas, Effort, Listener, Model, Request, Usage};

pub(crate) fn request(attempt: &Span, model: &Model, request: &Request) -> Span {
    let span = info_span!(
        target: TARGET,
        parent: attempt,
        "chat",
        otel.name = format_args!("chat {}", model_name(model)),
        otel.kind = "client",
        otel.status_code = Empty,
        gen_ai.operation.name = "chat",
        gen_ai.provider.name = provider_name(model),
        gen_ai.request.model = model_name(model),
        gen_ai.request.temperature = request.temperature,
        gen_ai.request.seed = request.seed.and_then(signed),
        gen_ai.request.max_tokens = request.max_tokens.map(i64::from),
        gen_ai.request.reasoning.level = request.effort.map(Effort::as_str),
        gen_ai.request.stream = Empty,
        gen_ai.output.type = if request.shape.is_some() { "json" } else { "text" },
        gen_ai.response.id = Empty,
        gen_ai.response.model = Empty,
        gen_ai.response.finish_reasons = Empty,
        gen_ai.response.time_to_first_chunk = Empty,
        gen_ai.usage.input_tokens = Empty,
        gen_ai.usage.output_tokens = Empty,
        gen_ai.usage.cache_read.input_tokens = Empty,
        gen_ai.usage.cache_write.input_tokens = Empty,
        gen_ai.usage.reasoning.output_tokens = Empty,
        gen_ai.system_instructions = Empty,
        gen_ai.tool.definitions = Empty,
        gen_ai.input.messages = Empty,
        gen_ai.output.messages = Empty,
        http.request.resend_count = Empty,
        error.type = Empty,
        contract.model = Empty,
        contract.cost = Empty,
    );
    if capture::on_span(&span) {
        span.record("gen_ai.system_instructions", messages::instructions(request));
        span.record("gen_ai.tool.definitions", messages::tools(request));
        span.record("gen_ai.input.messages", messages::input(request));
    }
    span
}

/// Deltas for `listener`, which mark the request as streamed and time its first text.
pub(crate) fn deltas(span: &Span, listener: Arc<dyn Listener>) -> Deltas {
    if span.is_disabled() {
        return Deltas::new(listener);
    }
    span.record("gen_ai.request.stream", true);
    let (span, started) = (span.clone(), Instant::now());
    Deltas::new(Arc::new(TimedListener { listener, span, started, first_text: Once::new() }))
}

struct TimedListener {
    listener: Arc<dyn Listener>,
    span: Span,
    started: Instant,
    first_text: Once,
}

impl Listener for TimedListener {
    fn text(&self, text: &str) -> bool {
        self.first_text.call_once(|| {
            let waited = self.started.elapsed().as_secs_f64();
            self.span.record("gen_ai.response.time_to_first_chunk", waited);
        });
        self.listener.text(text)
    }

    fn restart(&self) {
        self.listener.restart();
    }
}

pub(crate) fn delivered(span: &Span, delivery: &Delivery) {
    if span.is_disabled() {
        return;
    }
    span.record("contract.model", &*delivery.model);
    span.record("contract.cost", delivery.cost);
    span.record("http.request.resend_count", i64::from(delivery.resends));
    let reply = match &delivery.reply {
        Ok(reply) => reply,
        Err(error) => return failed(span, error.kind()),
    };
    span.record("gen_ai.response.id", &reply.id);
    span.record("gen_ai.response.model", &reply.model);
    // `tracing` has no arrays, so this is the JSON of one.
    span.record("gen_ai.response.finish_reasons", debug([messages::finish_reason(reply)]));
    record_usage(span, reply.usage);
    if capture::on_span(span) {
        span.record("gen_ai.output.messages", messages::output(reply));
    }
}

fn record_usage(span: &Span, usage: Usage) {
    // The provider did not count, which is not the same as a count of zero.
    if usage.total() == 0 {
        return;
    }
    span.record("gen_ai.usage.input_tokens", signed(usage.input));
    span.record("gen_ai.usage.output_tokens", signed(usage.output));
    span.record("gen_ai.usage.cache_read.input_tokens", signed(usage.cached));
    span.record("gen_ai.usage.cache_write.input_tokens", signed(usage.cache_write));
    span.record("gen_ai.usage.reasoning.output_tokens", signed(usage.reasoning));
}

/// The event that holds a request and its reply, for those who store content apart from traces.
pub(crate) fn details(span: &Span, model: &Model, request: &Request, delivery: &Delivery) {
    const NAME: &str = "gen_ai.client.inference.operation.details";
    if !capture::in_event() {
        return;
    }
    let reply = delivery.reply.as_ref().ok();
    // A bridge to logs takes the trace's ids from the current span, not from an event's parent.
    let _entered = span.enter();
    info!(
        name: NAME,
        target: TARGET,
        {
            gen_ai.operation.name = "chat",
            gen_ai.provider.name = provider_name(model),
            gen_ai.request.model = model_name(model),
            gen_ai.response.id = reply.and_then(|reply| reply.id.as_deref()),
            gen_ai.system_instructions = messages::instructions(request),
            gen_ai.tool.definitions = messages::tools(request),
            gen_ai.input.messages = messages::input(request),
            gen_ai.output.messages = reply.map(messages::output),
            error.type = delivery.reply.as_ref().err().map(|error| debug(error.kind())),
        },
        "{NAME}"
    );
}

fn model_name(model: &Model) -> &str {
    model.name().split_once('/').map_or(model.name(), |(_, name)| name)
}

/// The name in OpenTelemetry's registry, which is often the model's prefix.
fn provider_name(model: &Model) -> &str {
    match model.name().split('/').next().unwrap_or_default() {
        "azure" => "azure.ai.openai",
        "bedrock" => "aws.bedrock",
        "gemini" => "gcp.gemini",
        "mistral" => "mistral_ai",
        "openai-chat" | "openai-responses" => "openai",
        "vertex" => "gcp.vertex_ai",
        "xai" => "x_ai",
        prefix => prefix,
    }
}
