use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::message::{MediaSource, Role};
use crate::wire::Outgoing;
use crate::wire::conversation::{self, Piece, ToolOutput};
use crate::wire::json::{Declaration, Tag};
use crate::wire::media::{Attachment, AttachmentKind};
use crate::wire::outgoing::PlainOptions;
use crate::{Effort, InvalidRequest};

/// The least that a model may be given to think for.
const SMALLEST_BUDGET: u32 = 1024;

#[derive(Serialize)]
pub(super) struct Body<'a> {
    #[serde(flatten)]
    target: Target<'a>,
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[Marked<'a>; 1]>,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Declaration<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Tag>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Thinking>,
    #[serde(flatten)]
    options: PlainOptions<'a>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stream: bool,
}

/// The model, or where the address names that, the API's version.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Target<'a> {
    Model(&'a str),
    AnthropicVersion(&'static str),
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
    cache_control: Option<Tag>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: Cow<'a, str>,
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
        #[serde(skip_serializing_if = "Option::is_none")]
        content: Option<ResultContent<'a>>,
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
#[serde(untagged)]
enum ResultContent<'a> {
    Text(Cow<'a, str>),
    Blocks(Vec<Block<'a>>),
}

#[derive(Serialize)]
struct OutputConfig<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<OutputFormat<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<Effort>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct OutputFormat<'a> {
    schema: &'a RawValue,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Thinking {
    Disabled,
    /// As much as the effort calls for.
    Adaptive,
    Enabled {
        budget_tokens: u32,
    },
}

impl<'a> Body<'a> {
    pub(super) fn of(outgoing: &Outgoing<'a>) -> Result<Self, InvalidRequest> {
        let mut messages = Vec::new();
        for conversation::Message { role, pieces } in conversation::messages(outgoing) {
            let content = pieces.into_iter().map(|piece| {
                Ok(Marked { block: Block::of(piece, outgoing)?, cache_control: None })
            });
            messages.push(Message { role, content: content.collect::<Result<_, _>>()? });
        }

        // The system turn is the same in every call, and all but the last turn is likely to be sent
        // again: examples, or a chat's history. Writing to the cache costs extra, so no more is marked.
        let cache_control = outgoing.allows("cache_control").then_some(Tag { r#type: "ephemeral" });
        let earlier = messages.iter_mut().rev().skip(1).flat_map(|it| it.content.iter_mut().rev());
        if let Some(last) = earlier.into_iter().find(|it| !matches!(it.block, Block::Opaque(_))) {
            last.cache_control = cache_control;
        }
        let system = outgoing.system().map(|text| Block::Text { text: text.into() });

        let (thinking, effort) = match (outgoing.effort(), outgoing.thinking_budget()) {
            (None, _) => (None, None),
            (Some(Effort::None), _) => (Some(Thinking::Disabled), None),
            (Some(_), Some(budget)) => {
                (Some(Thinking::Enabled { budget_tokens: budget.max(SMALLEST_BUDGET) }), None)
            }
            (Some(effort), None) => (Some(Thinking::Adaptive), Some(effort)),
        };
        let format = outgoing.schema().map(|schema| OutputFormat { schema });
        let has_config = format.is_some() || effort.is_some();

        Ok(Self {
            target: match outgoing.quirks.version_in_body {
                Some(version) => Target::AnthropicVersion(version),
                None => Target::Model(outgoing.model),
            },
            max_tokens: outgoing.max_tokens(),
            system: system.map(|block| [Marked { block, cache_control }]),
            messages,
            output_config: has_config.then_some(OutputConfig { format, effort }),
            tools: Declaration::all(outgoing, "input_schema").collect(),
            tool_choice: outgoing.forbids_calls().then_some(Tag { r#type: "none" }),
            thinking,
            options: PlainOptions(*outgoing),
            stream: outgoing.streams(),
        })
    }
}

impl<'a> Block<'a> {
    fn of(piece: Piece<'a>, outgoing: &Outgoing<'_>) -> Result<Self, InvalidRequest> {
        Ok(match piece {
            Piece::Text(text) => Self::Text { text },
            Piece::Attachment(attachment) => Self::attachment(attachment, outgoing)?,
            Piece::Call { id, name, arguments } => Self::ToolUse { id, name, input: arguments },
            Piece::Output(output) => Self::tool_result(output, outgoing)?,
            Piece::Opaque(block) => Self::Opaque(block),
        })
    }

    fn attachment(it: Attachment<'a>, outgoing: &Outgoing<'_>) -> Result<Self, InvalidRequest> {
        let source = match it.media.source() {
            MediaSource::Base64(data) => Source::Base64 { media_type: it.media.media_type(), data },
            MediaSource::Url(url) => Source::Url { url },
        };
        match it.kind {
            AttachmentKind::CommonImage => Ok(Self::Image { source }),
            AttachmentKind::Pdf => Ok(Self::Document { source }),
            _ => Err(it.unsupported(outgoing)),
        }
    }

    fn tool_result(
        output: ToolOutput<'a>,
        outgoing: &Outgoing<'_>,
    ) -> Result<Self, InvalidRequest> {
        let ToolOutput { id, text, is_error, attachments, .. } = output;
        // Blank text is refused. A result may have none, but an error must have some.
        let text = match text.trim_start() {
            "" if is_error => Some("failed".into()),
            "" => None,
            _ => Some(text),
        };
        let content = if attachments.is_empty() {
            text.map(ResultContent::Text)
        } else {
            let text = text.map(|text| Ok(Self::Text { text }));
            let attachments = attachments.into_iter().map(|it| Self::attachment(it, outgoing));
            let blocks = text.into_iter().chain(attachments);
            Some(ResultContent::Blocks(blocks.collect::<Result<_, _>>()?))
        };
        Ok(Self::ToolResult { tool_use_id: id, content, is_error })
    }
}
