use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::ErrorKind;
use crate::ModelError;
use crate::message::{Media, MediaSource, Role, ToolCall};
use crate::wire::json::{self, Declaration};
use crate::wire::pieces::{Conversation, Piece, Run};
use crate::wire::{Call, Quirks};

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: Option<Cow<'a, str>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<EarlierCall<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_details: Option<&'a Value>,
    },
    Tool {
        tool_call_id: &'a str,
        content: Cow<'a, str>,
    },
}

/// A string wherever it can be, since some servers take nothing else.
#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<ContentPart<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ContentPart<'a> {
    Text { text: &'a str },
    ImageUrl { image_url: Image<'a> },
    File { file: File<'a> },
}

#[derive(Serialize)]
struct Image<'a> {
    url: Address<'a>,
}

#[derive(Serialize)]
struct File<'a> {
    filename: &'static str,
    file_data: Address<'a>,
}

/// A URL, or a data URL that is written straight into the body.
struct Address<'a>(&'a Media);

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct EarlierCall<'a> {
    id: &'a str,
    function: Invocation<'a>,
}

#[derive(Serialize)]
struct Invocation<'a> {
    name: &'a str,
    arguments: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Declaration<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { json_schema: NamedSchema<'a> },
    JsonObject,
}

#[derive(Serialize)]
struct NamedSchema<'a> {
    /// Never the type's name, which may hold characters that are not allowed here.
    name: &'static str,
    strict: bool,
    schema: &'a RawValue,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

impl<'a> Body<'a> {
    pub(super) fn of(call: &Call<'a>) -> Result<Self, ModelError> {
        let Call { request, quirks, .. } = *call;
        let mut messages = Vec::with_capacity(request.turns.len() + 1);
        messages.extend(call.system().map(|content| Message::System { content }));
        for run in Conversation::of(call).runs() {
            match run.role {
                Role::User => push_user(&mut messages, run, call)?,
                Role::Assistant => messages.push(assistant(run, quirks)),
            }
        }
        let old_name = quirks.has(Quirks::OLD_LIMIT_NAME);
        let no_reasoning = quirks.has(Quirks::NO_REASONING_WITH_TOOLS) && !request.tools.is_empty();
        let counts_stream = call.streams() && !quirks.has(Quirks::NO_STREAM_OPTIONS);
        Ok(Self {
            model: call.model,
            messages,
            response_format: response_format(call),
            tools: Declaration::all(call, "parameters").map(|function| Tool { function }).collect(),
            tool_choice: call.forbids_calls().then_some("none"),
            reasoning_effort: no_reasoning.then_some("none"),
            temperature: request.temperature,
            // It must fit a signed integer.
            seed: request.seed.map(|seed| seed & (u64::MAX >> 1)),
            max_completion_tokens: request.max_tokens.filter(|_| !old_name),
            max_tokens: request.max_tokens.filter(|_| old_name),
            stream: call.streams(),
            stream_options: counts_stream.then_some(StreamOptions { include_usage: true }),
        })
    }
}

fn response_format<'a>(call: &Call<'a>) -> Option<ResponseFormat<'a>> {
    let schema = call.schema()?;
    if !call.quirks.has(Quirks::JSON_MODE_ONLY) {
        let json_schema = NamedSchema { name: "answer", strict: true, schema };
        return Some(ResponseFormat::JsonSchema { json_schema });
    }
    // The mode is refused unless the prompt has the word.
    let system = &call.request.system;
    (system.contains("JSON") || system.contains("json")).then_some(ResponseFormat::JsonObject)
}

/// One message for each result, and one for the rest.
fn push_user<'a>(
    messages: &mut Vec<Message<'a>>,
    run: Run<'_, 'a>,
    call: &Call<'_>,
) -> Result<(), ModelError> {
    let mut has_media = false;
    for piece in run.pieces() {
        has_media |= matches!(piece, Piece::Media(_));
        if let Piece::Result(result) = piece {
            // The format has no flag for an error.
            let content = if result.is_error {
                format!("Error: {}", result.content).into()
            } else {
                result.content.as_str().into()
            };
            messages.push(Message::Tool { tool_call_id: &result.id, content });
        }
    }
    let content = if has_media {
        let parts = run.pieces().filter_map(|piece| match piece {
            Piece::Text(text) => Some(Ok(ContentPart::Text { text })),
            Piece::Media(media) => Some(media_part(media, call)),
            _ => None,
        });
        Some(Content::Parts(parts.collect::<Result<_, _>>()?))
    } else {
        joined_text(run).map(Content::Text)
    };
    messages.extend(content.map(|content| Message::User { content }));
    Ok(())
}

fn media_part<'a>(media: &'a Media, call: &Call<'_>) -> Result<ContentPart<'a>, ModelError> {
    if media.media_type().starts_with("image/") {
        return Ok(ContentPart::ImageUrl { image_url: Image { url: Address(media) } });
    }
    if matches!(media.source(), MediaSource::Url(_)) && !call.quirks.has(Quirks::FETCHES_PDFS) {
        let fix = format!("{} fetches only images: give a PDF as `Media::bytes`", call.provider);
        return Err(ModelError::new(ErrorKind::Config, fix));
    }
    Ok(ContentPart::File { file: File { filename: "document.pdf", file_data: Address(media) } })
}

fn assistant<'a>(run: Run<'_, 'a>, quirks: Quirks) -> Message<'a> {
    let (mut tool_calls, mut reasoning_content, mut reasoning_details) = (Vec::new(), None, None);
    for piece in run.pieces() {
        match piece {
            Piece::Call(call) => tool_calls.push(EarlierCall::of(call)),
            Piece::Opaque(block) => {
                reasoning_content = block["reasoning_content"].as_str();
                reasoning_details = block.get("reasoning_details");
            }
            _ => {}
        }
    }
    if quirks.has(Quirks::NEEDS_REASONING) && !tool_calls.is_empty() {
        reasoning_content.get_or_insert("");
    }
    let content = joined_text(run);
    Message::Assistant { content, tool_calls, reasoning_content, reasoning_details }
}

fn joined_text<'a>(run: Run<'_, 'a>) -> Option<Cow<'a, str>> {
    let texts = run.pieces().filter_map(|piece| match piece {
        Piece::Text(text) => Some(Cow::Borrowed(text)),
        _ => None,
    });
    texts.reduce(|all, text| all + "\n\n" + text)
}

impl<'a> EarlierCall<'a> {
    fn of(call: &'a ToolCall) -> Self {
        let arguments = json::arguments(call).get().to_owned();
        Self { id: &call.id, function: Invocation { name: &call.name, arguments } }
    }
}

impl Serialize for Address<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.source() {
            MediaSource::Url(url) => serializer.serialize_str(url),
            MediaSource::Base64(data) => {
                serializer.collect_str(&format_args!("data:{};base64,{data}", self.0.media_type()))
            }
        }
    }
}
