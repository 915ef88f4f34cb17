use serde_json::json;

use super::SIGNATURE;
use super::chunk::Chunk;
use crate::message::{Opaque, Part, ToolCall};
use crate::wire::json::{self, append};
use crate::wire::{Decoder, Outgoing, Progress, stop};
use crate::{ErrorKind, ModelError, Reply, Stop, Usage};

#[derive(Default)]
pub(super) struct GeminiDecoder {
    parts: Vec<Part>,
    finish: Option<String>,
    finish_message: Option<String>,
    continuation: Option<String>,
    usage: Usage,
    /// What the requests before a continuation cost.
    earlier_usage: Usage,
    id: Option<String>,
    model: Option<String>,
    /// Why the prompt was blocked, if it was.
    block_reason: Option<String>,
}

impl GeminiDecoder {
    /// Adds a whole body, or with `streamed` one chunk.
    fn add(
        &mut self,
        body: &[u8],
        mut streamed: Option<&mut String>,
    ) -> Result<Progress, ModelError> {
        let Chunk {
            candidates,
            prompt_feedback,
            usage_metadata,
            response_id,
            model_version,
            error,
        } = json::read(body)?;
        if error.is_set() {
            return Ok(Progress::Error);
        }
        response_id.fill(&mut self.id);
        model_version.fill(&mut self.model);
        if let Some(usage) = usage_metadata.map(Usage::from).filter(|usage| usage.total() > 0) {
            self.usage = usage;
        }
        self.block_reason = prompt_feedback.and_then(|feedback| feedback.block_reason);
        if self.block_reason.is_some() {
            return Ok(Progress::End);
        }
        let Some(candidate) = candidates.into_iter().find(|it| it.index.0 == 0) else {
            return Ok(Progress::Grew(0));
        };
        let finish = match candidate.finish_reason.as_deref() {
            Some("") => None,
            // In a stream this means that more is to come.
            Some("FINISH_REASON_UNSPECIFIED") if streamed.is_some() => None,
            _ => candidate.finish_reason,
        };
        stop::update(&mut self.finish, finish, &["STOP"]);
        self.finish_message = candidate.finish_message.or(self.finish_message.take());
        self.continuation = candidate.continuation_token.or(self.continuation.take());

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
        Ok(Progress::Grew(size))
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

impl Decoder for GeminiDecoder {
    fn add_body(&mut self, body: &[u8]) -> Result<Progress, ModelError> {
        self.add(body, None)
    }

    fn add_event(&mut self, data: &[u8], text: &mut String) -> Result<Progress, ModelError> {
        // Only proxies send this, and it does not say that the reply is whole.
        if json::is_done_marker(data) { Ok(Progress::Grew(0)) } else { self.add(data, Some(text)) }
    }

    /// Counts may yet follow the reason for the end, so that does not end the stream.
    fn may_end(&self) -> bool {
        self.finish.is_some()
    }

    fn take_continuation(&mut self) -> Option<String> {
        if self.finish.as_deref() != Some("CONTINUATION") {
            return None;
        }
        let token = self.continuation.take()?;
        self.finish = None;
        self.earlier_usage += std::mem::take(&mut self.usage);
        Some(token)
    }

    fn finish(mut self: Box<Self>, outgoing: &Outgoing<'_>) -> Result<Reply, ModelError> {
        let stop = match (self.block_reason, self.finish) {
            (Some(reason), _) => Stop::Refused(format!("the prompt was blocked: {reason}")),
            (None, Some(reason)) => read_stop(&reason, self.finish_message)?,
            (None, None) if self.parts.is_empty() || outgoing.continuation.is_some() => {
                return Err(ModelError::transport("the reply has no candidates"));
            }
            (None, None)
                if self.continuation.is_some() || stop::reaches_limit(self.usage, outgoing) =>
            {
                Stop::CutOff { default_limit: None }
            }
            (None, None) => Stop::Done,
        };
        for part in &mut self.parts {
            if let Part::Opaque(opaque) = part {
                outgoing.provider.clone_into(&mut opaque.provider);
            }
        }
        let (parts, usage) = (self.parts, self.earlier_usage + self.usage);
        Ok(Reply { parts, stop, usage, id: self.id, model: self.model, ..Reply::default() })
    }
}

fn read_stop(reason: &str, message: Option<String>) -> Result<Stop, ModelError> {
    let failed = |kind| Err(ModelError::new(kind, format!("the reply ended with {reason}")));
    Ok(match reason {
        "STOP" => Stop::Done,
        "MAX_TOKENS" | "CONTINUATION" => Stop::CutOff { default_limit: None },
        "SAFETY"
        | "RECITATION"
        | "BLOCKLIST"
        | "PROHIBITED_CONTENT"
        | "SPII"
        | "LANGUAGE"
        | "MODEL_ARMOR"
        | "IMAGE_SAFETY"
        | "IMAGE_PROHIBITED_CONTENT"
        | "IMAGE_RECITATION" => Stop::Refused(format!("the reply was blocked: {reason}")),
        "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" | "TOO_MANY_TOOL_CALLS" => {
            Stop::BadToolCall(message.unwrap_or_else(|| reason.to_owned()))
        }
        "MISSING_THOUGHT_SIGNATURE" => return failed(ErrorKind::Rejected),
        // The server withholds what went wrong, so there is nothing to remedy.
        "MALFORMED_RESPONSE" | "OTHER" => return failed(ErrorKind::Transport),
        other => stop::unknown(other),
    })
}
