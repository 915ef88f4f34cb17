//! A whole reply has the form of one chunk of a stream, so one reader serves both.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use super::SIGNATURE;
use crate::ErrorKind;
use crate::message::{Opaque, Part, ToolCall};
use crate::wire::json::{self, Count, append, or_default};
use crate::wire::{Call, Draft, Step};
use crate::{ModelError, Reply, Stop, Usage};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk<'a> {
    #[serde(borrow, default, deserialize_with = "or_default")]
    candidates: Vec<Candidate<'a>>,
    prompt_feedback: Option<Feedback>,
    usage_metadata: Option<Tokens>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    #[serde(default)]
    index: Count,
    #[serde(borrow)]
    content: Option<Content<'a>>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Content<'a> {
    #[serde(borrow, default, deserialize_with = "or_default")]
    parts: Vec<Fields<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields<'a> {
    text: Option<String>,
    thought: Option<bool>,
    #[serde(borrow)]
    thought_signature: Option<Cow<'a, str>>,
    #[serde(borrow)]
    function_call: Option<FunctionCall<'a>>,
}

#[derive(Deserialize)]
struct FunctionCall<'a> {
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    #[serde(rename = "promptTokenCount")]
    prompt: Count,
    #[serde(rename = "toolUsePromptTokenCount")]
    tools: Count,
    #[serde(rename = "cachedContentTokenCount")]
    cached: Count,
    #[serde(rename = "candidatesTokenCount")]
    answer: Count,
    #[serde(rename = "thoughtsTokenCount")]
    thoughts: Count,
}

#[derive(Default)]
pub(super) struct Received {
    parts: Vec<Part>,
    finish: Option<String>,
    usage: Usage,
    /// Why the prompt was blocked, if it was.
    block_reason: Option<String>,
}

impl Received {
    /// Adds a whole body, or with `streamed` one chunk.
    fn add(&mut self, body: &[u8], mut streamed: Option<&mut String>) -> Result<Step, ModelError> {
        let Chunk { candidates, prompt_feedback, usage_metadata, error } = json::read(body)?;
        if error.is_some() {
            return Ok(Step::Error);
        }
        if let Some(usage) = usage_metadata.map(Usage::from).filter(|usage| usage.total() > 0) {
            self.usage = usage;
        }
        self.block_reason = prompt_feedback.and_then(|feedback| feedback.block_reason);
        if self.block_reason.is_some() {
            return Ok(Step::End);
        }
        let Some(candidate) = candidates.into_iter().find(|it| it.index.0 == 0) else {
            return Ok(Step::Grew(0));
        };
        let finish = candidate.finish_reason.filter(|it| !matches!(&**it, "" | UNSPECIFIED));
        self.finish = finish.or(self.finish.take());

        let mut size = 0;
        for fields in candidate.content.into_iter().flat_map(|content| content.parts) {
            let text = fields.text.unwrap_or_default();
            if fields.thought == Some(true) {
                size += text.len();
                continue;
            }
            if let Some(streamed) = &mut streamed {
                streamed.push_str(&text);
            }
            let call = fields.function_call.map(|call| ToolCall {
                id: call.id.unwrap_or_default(),
                name: call.name.unwrap_or_default(),
                arguments: call.args.map(|args| args.get().to_owned()).unwrap_or_default(),
            });
            size += self.add_part(text, call, fields.thought_signature.as_deref());
        }
        Ok(Step::Grew(size))
    }

    fn add_part(&mut self, text: String, call: Option<ToolCall>, signature: Option<&str>) -> usize {
        let (count, mut size) = (self.parts.len(), signature.map_or(0, str::len));
        let continues_text = call.is_none() && matches!(self.parts.last(), Some(Part::Text(_)));
        if let Some(signature) = signature {
            // A stream signs a text in its last piece, which may be empty.
            let block = json!({ SIGNATURE: signature });
            let opaque = Part::Opaque(Opaque { provider: String::new(), block });
            self.parts.insert(count - usize::from(continues_text), opaque);
        }
        match (call, self.parts.last_mut()) {
            (Some(call), _) => {
                size += call.id.len() + call.name.len() + call.arguments.len();
                self.parts.push(json::tool_call(call));
            }
            (None, Some(Part::Text(all))) => size += append(all, text),
            (None, _) if text.is_empty() => {}
            (None, _) => {
                size += text.len();
                self.parts.push(Part::Text(text));
            }
        }
        size + (self.parts.len() - count) * size_of::<Part>()
    }
}

impl Draft for Received {
    fn add_body(&mut self, body: &[u8]) -> Result<Step, ModelError> {
        self.add(body, None)
    }

    fn add_event(&mut self, data: &[u8], text: &mut String) -> Result<Step, ModelError> {
        // Only proxies send this, and it does not say that the reply is whole.
        if data.trim_ascii() == b"[DONE]" { Ok(Step::Grew(0)) } else { self.add(data, Some(text)) }
    }

    /// Counts may yet follow the reason for the end, so that does not end the stream.
    fn may_end(&self) -> bool {
        self.finish.is_some()
    }

    fn finish(mut self: Box<Self>, call: &Call<'_>) -> Result<Reply, ModelError> {
        let stop = match (self.block_reason, self.finish) {
            (Some(reason), _) => Stop::Refused(format!("the prompt was blocked: {reason}")),
            (None, Some(reason)) => stop(&reason)?,
            (None, None) if self.parts.is_empty() => {
                return Err(ModelError::transport("the reply has no candidates"));
            }
            (None, None) => Stop::Done,
        };
        for part in &mut self.parts {
            if let Part::Opaque(opaque) = part {
                call.provider.clone_into(&mut opaque.provider);
            }
        }
        Ok(Reply { parts: self.parts, stop, usage: self.usage, ..Reply::default() })
    }
}

const UNSPECIFIED: &str = "FINISH_REASON_UNSPECIFIED";

fn stop(reason: &str) -> Result<Stop, ModelError> {
    let blocked = || Ok(Stop::Refused(format!("the reply was blocked: {reason}")));
    let failed = |kind| Err(ModelError::new(kind, format!("the reply ended with {reason}")));
    match reason {
        "MAX_TOKENS" => Ok(Stop::CutOff { default_limit: None }),
        "SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "LANGUAGE" => {
            blocked()
        }
        _ if reason.starts_with("IMAGE_") => blocked(),
        "MISSING_THOUGHT_SIGNATURE" => failed(ErrorKind::Rejected),
        // The server withholds what went wrong, so there is nothing to remedy.
        "MALFORMED_FUNCTION_CALL"
        | "MALFORMED_RESPONSE"
        | "UNEXPECTED_TOOL_CALL"
        | "TOO_MANY_TOOL_CALLS"
        | "OTHER" => failed(ErrorKind::Transport),
        _ => Ok(Stop::Done),
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        Self {
            cache_write: 0,
            input: tokens.prompt.0.saturating_add(tokens.tools.0),
            output: tokens.answer.0.saturating_add(tokens.thoughts.0),
            cached: tokens.cached.0,
            reasoning: tokens.thoughts.0,
        }
    }
}
