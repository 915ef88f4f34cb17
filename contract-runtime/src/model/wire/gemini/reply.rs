//! A whole reply has the form of one chunk of a stream, so one reader serves both.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use super::SIGNATURE;
use crate::ErrorKind;
use crate::model::wire::json::{self, Count, append, or_default};
use crate::model::wire::{Assembly, Call, Step, classify};
use crate::model::{ModelError, Reply, Stop, Usage};
use crate::prompt::{Opaque, Part, ToolCall};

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

/// The reply so far.
#[derive(Default)]
pub(super) struct Draft {
    parts: Vec<Part>,
    finish: Option<String>,
    usage: Usage,
    /// A blocked prompt, or what an error turned out to mean. It replaces all else.
    verdict: Option<Reply>,
}

impl Draft {
    /// Adds a whole body, or with `streamed` one chunk, and gives the bytes that it took in.
    pub(super) fn add(
        &mut self,
        body: &[u8],
        mut streamed: Option<&mut String>,
    ) -> Result<usize, ModelError> {
        let Chunk { candidates, prompt_feedback, usage_metadata, error } = json::read(body)?;
        if error.is_some() {
            self.verdict = Some(classify(200, body)?);
        } else if let Some(reason) = prompt_feedback.and_then(|feedback| feedback.block_reason) {
            let stop = Stop::Refused(format!("the prompt was blocked: {reason}"));
            self.verdict = Some(Reply::default().with_stop(stop));
        }
        if let Some(usage) = usage_metadata.map(Usage::from).filter(|usage| usage.total() > 0) {
            self.usage = usage;
        }
        let Some(candidate) = candidates.into_iter().find(|it| it.index.0 == 0) else {
            return Ok(0);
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
        Ok(size)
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

    pub(super) fn into_reply(mut self, call: &Call<'_>) -> Result<Reply, ModelError> {
        if let Some(reply) = self.verdict {
            return Ok(reply.with_usage(self.usage));
        }
        let stop = match self.finish {
            Some(reason) => stop(&reason)?,
            None if self.parts.is_empty() => {
                return Err(ModelError::transport("the reply has no candidates"));
            }
            None => Stop::Done,
        };
        for part in &mut self.parts {
            if let Part::Opaque(opaque) = part {
                call.provider.clone_into(&mut opaque.provider);
            }
        }
        Ok(Reply { parts: self.parts, stop, usage: self.usage })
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

impl Assembly for Draft {
    /// A stream has no last event: counts may follow the reason for its end.
    fn take(&mut self, data: &[u8], text: &mut String) -> Result<Step, ModelError> {
        if data.trim_ascii() == b"[DONE]" {
            return Ok(Step::Grew(0));
        }
        let size = self.add(data, Some(text))?;
        Ok(if self.verdict.is_some() { Step::End } else { Step::Grew(size) })
    }

    fn is_whole(&self) -> bool {
        self.finish.is_some()
    }

    fn finish(self: Box<Self>, call: &Call<'_>) -> Result<Reply, ModelError> {
        self.into_reply(call)
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        Self {
            input: tokens.prompt.0.saturating_add(tokens.tools.0),
            output: tokens.answer.0.saturating_add(tokens.thoughts.0),
            cached: tokens.cached.0,
            reasoning: tokens.thoughts.0,
        }
    }
}
