use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;

use super::SIGNATURE;
use crate::message::{MediaSource, Role};
use crate::wire::Call;
use crate::wire::json::{self, Declaration};
use crate::wire::pieces::{Conversation, Piece, Run};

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
    Text(&'a str),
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
        id: &'a str,
        name: &'a str,
        args: Cow<'a, RawValue>,
    },
    FunctionResponse {
        id: &'a str,
        name: &'a str,
        response: Outcome<'a>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome<'a> {
    Output(&'a str),
    Error(&'a str),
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
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u32>,
}

impl<'a> Body<'a> {
    pub(super) fn of(call: &Call<'a>) -> Self {
        let (request, schema) = (call.request, call.schema());
        let function_declarations: Vec<_> =
            Declaration::all(call, "parametersJsonSchema").collect();
        let forbidding = ToolConfig::FunctionCallingConfig { mode: "NONE" };
        Self {
            system_instruction: call.system().map(|text| Instruction { parts: [Data::Text(text)] }),
            contents: Conversation::of(call).runs().map(Content::of).collect(),
            tools: (!request.tools.is_empty()).then_some([Tools { function_declarations }]),
            tool_config: call.forbids_calls().then_some(forbidding),
            generation_config: Generation {
                response_mime_type: schema.map(|_| "application/json"),
                response_json_schema: schema,
                temperature: request.temperature,
                // It must fit a signed 32-bit integer.
                seed: request.seed.map(|seed| seed % (1 << 31)),
                max_output_tokens: request.max_tokens,
            },
        }
    }
}

impl<'a> Content<'a> {
    fn of(run: Run<'_, 'a>) -> Self {
        let (mut parts, mut signature, mut has_call) = (Vec::new(), None, false);
        for piece in run.pieces() {
            let data = match piece {
                Piece::Opaque(block) => {
                    signature = block[SIGNATURE].as_str();
                    continue;
                }
                Piece::Text(text) => Data::Text(text),
                Piece::Media(media) => match (media.media_type(), media.source()) {
                    (mime_type, MediaSource::Base64(data)) => Data::Inline { mime_type, data },
                    (mime_type, MediaSource::Url(file_uri)) => Data::File { mime_type, file_uri },
                },
                Piece::Call(call) => {
                    // Of several calls, only the first is signed.
                    if !std::mem::replace(&mut has_call, true) {
                        signature.get_or_insert(UNSIGNED);
                    }
                    Data::FunctionCall {
                        id: &call.id,
                        name: &call.name,
                        args: json::arguments(call),
                    }
                }
                Piece::Result(result) => {
                    let outcome = if result.is_error { Outcome::Error } else { Outcome::Output };
                    let response = outcome(&result.content);
                    Data::FunctionResponse { id: &result.id, name: &result.name, response }
                }
            };
            parts.push(Signed { data, thought_signature: signature.take() });
        }
        Self { role: if run.role == Role::User { "user" } else { "model" }, parts }
    }
}
