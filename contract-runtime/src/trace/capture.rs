//! Whether the user has asked for prompts and replies, and where.

use std::sync::LazyLock;

use tracing::Span;

use crate::TARGET;

const VARIABLE: &str = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";

enum Capture {
    NoContent,
    SpanOnly,
    EventOnly,
    SpanAndEvent,
}

static CAPTURE: LazyLock<Capture> = LazyLock::new(|| {
    match std::env::var(VARIABLE).unwrap_or_default().trim().to_ascii_uppercase().as_str() {
        "SPAN_ONLY" | "TRUE" => Capture::SpanOnly,
        "EVENT_ONLY" => Capture::EventOnly,
        "SPAN_AND_EVENT" => Capture::SpanAndEvent,
        "NO_CONTENT" | "FALSE" | "" => Capture::NoContent,
        _ => {
            tracing::warn!(
                target: TARGET,
                "{VARIABLE} is none of NO_CONTENT, SPAN_ONLY, EVENT_ONLY and SPAN_AND_EVENT, so no \
                 content is captured"
            );
            Capture::NoContent
        }
    }
});

pub(super) fn on_span(span: &Span) -> bool {
    !span.is_disabled() && matches!(*CAPTURE, Capture::SpanOnly | Capture::SpanAndEvent)
}

pub(super) fn in_event() -> bool {
    matches!(*CAPTURE, Capture::EventOnly | Capture::SpanAndEvent)
}
