use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;

use super::SIGNATURE;
use crate::message::{MediaSource, Role};
use crate::wire::Outgoing;
use crate::wire::conversation::{self, Message, Piece};
use crate::wire::json::Declaration;
use crate::wire::media::{Attachment, AttachmentKind};
use crate::wire::outgoing::PlainOptions;
use crate::{Effort, InvalidRequest};

/// What Google's documentation says to send with a call that its models did not make.
const UNSIGNED: &str = "skip_thought_signature_validator";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Instruction<'a>>,
    contents: Vec<Content<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_config: Option<ToolConfig>,
    generation_config: Generation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    continuation_token: Option<&'a str>,
}

#[derive(Serialize)]
struct Instruction<'a> {
    parts: [Data<'a>; 1],
}

#[derive(Serialize)]
struct Content<'a> {
    role: &'static str,
    parts: Vec<Signed<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Signed<'a> {
    #[serde(flatten)]
    data: Data<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thought_signature: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Data<'a> {
    Text(Cow<'a, str>),
    #[serde(rename = "inlineData")]
    Inline {
        mime_type: &'a str,
        data: &'a str,
    },
    #[serde(rename = "fileData")]
    File {
        mime_type: &'a str,
        file_uri: &'a str,
    },
    FunctionCall {
        id: Cow<'a, str>,
        name: &'a str,
        args: Cow<'a, RawValue>,
    },
    FunctionResponse {
        id: Cow<'a, str>,
        name: &'a str,
        response: FunctionResult<'a>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum FunctionResult<'a> {
    Output(Cow<'a, str>),
    Error(Cow<'a, str>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    function_declarations: Vec<Declaration<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum ToolConfig {
    FunctionCallingConfig { mode: &'static str },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Generation<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    response_mime_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_json_schema: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_config: Option<Thinking>,
    #[serde(flatten)]
    options: PlainOptions<'a>,
}

#[derive(Serialize)]
enum Thinking {
    #[serde(rename = "thinkingLevel")]
    Level(&'static str),
    #[serde(rename = "thinkingBudget")]
    Budget(u32),
}

impl<'a> Body<'a> {
    pub(super) fn of(outgoing: &Outgoing<'a>) -> Result<Self, InvalidRequest> {
        let schema = outgoing.schema();
        let function_declarations: Vec<_> =
            Declaration::all(outgoing, "parametersJsonSchema").collect();
        let has_tools = !function_declarations.is_empty();
        let forbidding = ToolConfig::FunctionCallingConfig { mode: "NONE" };
        let system = outgoing.system().map(|text| Data::Text(text.into()));
        let messages = conversation::messages(outgoing).into_iter();
        Ok(Self {
            system_instruction: system.map(|text| Instruction { parts: [text] }),
            contents: messages.map(|it| Content::of(it, outgoing)).collect::<Result<_, _>>()?,
            tools: has_tools.then_some([Tools { function_declarations }]),
            tool_config: outgoing.forbids_calls().then_some(forbidding),
            generation_config: Generation {
                response_mime_type: schema.map(|_| "application/json"),
                response_json_schema: schema,
                max_output_tokens: outgoing.max_tokens(),
                thinking_config: Thinking::of(outgoing),
                options: PlainOptions(*outgoing),
            },
            continuation_token: outgoing.continuation,
        })
    }
}

impl Thinking {
    fn of(outgoing: &Outgoing<'_>) -> Option<Self> {
        if let Some(budget) = outgoing.thinking_budget() {
            return Some(Self::Budget(budget));
        }
        Some(Self::Level(match outgoing.effort()? {
            Effort::None => "MINIMAL",
            Effort::Low => "LOW",
            Effort::Medium => "MEDIUM",
            Effort::High => "HIGH",
            Effort::XHigh | Effort::Max => "XHIGH",
        }))
    }
}

impl<'a> Content<'a> {
    fn of(message: Message<'a>, outgoing: &Outgoing<'_>) -> Result<Self, InvalidRequest> {
        let (mut parts, mut signature, mut has_call) = (Vec::new(), None, false);
        for piece in message.pieces {
            let data = match piece {
                Piece::Opaque(block) => {
                    signature = block[SIGNATURE].as_str();
                    continue;
                }
                Piece::Text(text) => Data::Text(text),
                Piece::Attachment(attachment) => Data::attachment(attachment, outgoing)?,
                Piece::Call { id, name, arguments } => {
                    // Of several calls, only the first is signed.
                    if !has_call {
                        signature.get_or_insert(UNSIGNED);
                    }
                    has_call = true;
                    Data::FunctionCall { id, name, args: arguments }
                }
                Piece::Output(output) => Data::FunctionResponse {
                    id: output.id,
                    name: output.name,
                    response: if output.is_error {
                        FunctionResult::Error(output.text)
                    } else {
                        FunctionResult::Output(output.text)
                    },
                },
            };
            parts.push(Signed { data, thought_signature: signature.take() });
        }
        Ok(Self { role: if message.role == Role::User { "user" } else { "model" }, parts })
    }
}

impl<'a> Data<'a> {
    fn attachment(it: Attachment<'a>, outgoing: &Outgoing<'_>) -> Result<Self, InvalidRequest> {
        let mime_type = it.media.media_type();
        match it.media.source() {
            MediaSource::Url(file_uri) => Ok(Self::File { mime_type, file_uri }),
            MediaSource::Base64(_) if it.kind == AttachmentKind::Other => {
                Err(it.unsupported(outgoing))
            }
            MediaSource::Base64(data) => Ok(Self::Inline { mime_type, data }),
        }
    }
}
