//! The fields that we read, of a whole reply and of a stream's events.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Usage;
use crate::wire::json::{Count, ErrorField, Lazy, or_default};

/// A whole reply, or the start of a streamed one.
#[derive(Deserialize)]
pub(super) struct Message<'a> {
    #[serde(borrow, default)]
    pub(super) id: Lazy<'a>,
    #[serde(default)]
    pub(super) model: Lazy<'a>,
    #[serde(borrow)]
    pub(super) content: Option<Vec<&'a RawValue>>,
    pub(super) stop_reason: Option<String>,
    pub(super) stop_details: Option<StopDetails>,
    pub(super) usage: Option<Tokens>,
    #[serde(default)]
    pub(super) error: ErrorField,
}

#[derive(Deserialize)]
pub(super) struct StopDetails {
    pub(super) category: Option<String>,
    pub(super) explanation: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Event<'a> {
    pub(super) r#type: Option<EventType>,
    #[serde(default)]
    pub(super) index: Count,
    #[serde(borrow)]
    pub(super) message: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(super) content_block: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "or_default")]
    pub(super) delta: Delta,
    pub(super) usage: Option<Tokens>,
    #[serde(default)]
    pub(super) error: ErrorField,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum EventType {
    MessageStart,
    ContentBlockStart,
    ContentBlockDelta,
    MessageDelta,
    MessageStop,
    Error,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
pub(super) struct Delta {
    pub(super) text: Option<String>,
    pub(super) partial_json: Option<String>,
    pub(super) thinking: Option<String>,
    pub(super) signature: Option<String>,
    pub(super) stop_reason: Option<String>,
    pub(super) stop_details: Option<StopDetails>,
}

/// The fields of the blocks that we read. In a block of another type, they may hold anything.
#[derive(Deserialize)]
pub(super) struct Fields<'a> {
    pub(super) r#type: Option<BlockType>,
    #[serde(borrow)]
    pub(super) text: Option<&'a RawValue>,
    pub(super) id: Option<&'a RawValue>,
    pub(super) name: Option<&'a RawValue>,
    pub(super) input: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum BlockType {
    Text,
    ToolUse,
    #[serde(other)]
    Other,
}

/// Each count is a running total, which a later event may leave out.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tokens {
    #[serde(rename = "input_tokens")]
    fresh: Count,
    #[serde(rename = "cache_creation_input_tokens")]
    written: Count,
    #[serde(rename = "cache_read_input_tokens")]
    cached: Count,
    #[serde(rename = "output_tokens")]
    output: Count,
    #[serde(rename = "output_tokens_details", deserialize_with = "or_default")]
    details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    thinking_tokens: Count,
}

impl Tokens {
    pub(super) fn update(&mut self, later: Option<Self>) {
        let Some(later) = later else { return };
        for (count, later) in [
            (&mut self.fresh, later.fresh),
            (&mut self.written, later.written),
            (&mut self.cached, later.cached),
            (&mut self.output, later.output),
            (&mut self.details.thinking_tokens, later.details.thinking_tokens),
        ] {
            if later.0 > 0 {
                *count = later;
            }
        }
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        Self {
            cache_write: tokens.written.0,
            input: tokens.fresh.0.saturating_add(tokens.written.0).saturating_add(tokens.cached.0),
            output: tokens.output.0,
            cached: tokens.cached.0,
            reasoning: tokens.details.thinking_tokens.0,
        }
    }
}
