use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::DEFAULT_LIMIT;
use crate::message::{Media, MediaSource, Role};
use crate::wire::Call;
use crate::wire::json::{self, Declaration};
use crate::wire::pieces::{Conversation, Piece};

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    max_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[Marked<'a>; 1]>,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Declaration<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Typed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stream: bool,
}

#[derive(Serialize)]
struct Message<'a> {
    role: Role,
    content: Vec<Marked<'a>>,
}

/// A block, at which a cached prefix may end.
#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    block: Block<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Typed>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Image {
        source: Source<'a>,
    },
    Document {
        source: Source<'a>,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: &'a str,
        input: Cow<'a, RawValue>,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        #[serde(skip_serializing_if = "is_blank")]
        content: &'a str,
        is_error: bool,
    },
    #[serde(untagged)]
    Opaque(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Source<'a> {
    Base64 { media_type: &'a str, data: &'a str },
    Url { url: &'a str },
}

#[derive(Serialize)]
struct OutputConfig<'a> {
    format: OutputFormat<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct OutputFormat<'a> {
    schema: &'a RawValue,
}

#[derive(Serialize)]
struct Typed {
    r#type: &'static str,
}

const CACHED: Option<Typed> = Some(Typed { r#type: "ephemeral" });

impl<'a> Body<'a> {
    pub(super) fn of(call: &Call<'a>) -> Self {
        let request = call.request;
        let unmarked = |piece| Marked { block: Block::of(piece), cache_control: None };
        let mut messages: Vec<_> = Conversation::of(call)
            .runs()
            .map(|run| Message { role: run.role, content: run.pieces().map(unmarked).collect() })
            .collect();

        // The system turn is the same in every call, and all but the last turn is likely to be sent
        // again: examples, or a chat's history. Writing to the cache costs extra, so no more is marked.
        let earlier = messages.iter_mut().rev().skip(1).flat_map(|it| it.content.iter_mut().rev());
        if let Some(last) = earlier.into_iter().find(|it| !matches!(it.block, Block::Opaque(_))) {
            last.cache_control = CACHED;
        }
        let system = call
            .system()
            .map(|text| [Marked { block: Block::Text { text }, cache_control: CACHED }]);

        Self {
            model: call.model,
            max_tokens: request.max_tokens.unwrap_or(DEFAULT_LIMIT),
            system,
            messages,
            output_config: call
                .schema()
                .map(|schema| OutputConfig { format: OutputFormat { schema } }),
            tools: Declaration::all(call, "input_schema").collect(),
            tool_choice: call.forbids_calls().then_some(Typed { r#type: "none" }),
            temperature: request.temperature,
            stream: call.streams(),
        }
    }
}

impl<'a> Block<'a> {
    fn of(piece: Piece<'a>) -> Self {
        match piece {
            Piece::Text(text) => Self::Text { text },
            Piece::Media(media) if media.media_type().starts_with("image/") => {
                Self::Image { source: Source::of(media) }
            }
            Piece::Media(media) => Self::Document { source: Source::of(media) },
            Piece::Call(call) => {
                Self::ToolUse { id: id(&call.id), name: &call.name, input: json::arguments(call) }
            }
            Piece::Result(result) => Self::ToolResult {
                tool_use_id: id(&result.id),
                // A result may be empty, but an error may not.
                content: if result.is_error && is_blank(&result.content) {
                    "failed"
                } else {
                    &result.content
                },
                is_error: result.is_error,
            },
            Piece::Opaque(block) => Self::Opaque(block),
        }
    }
}

impl<'a> Source<'a> {
    fn of(media: &'a Media) -> Self {
        match media.source() {
            MediaSource::Base64(data) => Self::Base64 { media_type: media.media_type(), data },
            MediaSource::Url(url) => Self::Url { url },
        }
    }
}

/// Another provider's id, after a fallback, may have characters that are refused here.
fn id(id: &str) -> Cow<'_, str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if id.chars().all(is_allowed) {
        return id.into();
    }
    let escape = |c| if is_allowed(c) { c.to_string() } else { format!("-{:x}-", u32::from(c)) };
    id.chars().map(escape).collect()
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}
