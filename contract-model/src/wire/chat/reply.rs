use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::chunk::{Chunk, Completion, Fragment, Function, Message};
use super::{CALL_EXTRA, shortening};
use crate::message::{Opaque, Part, ToolCall};
use crate::wire::json::{self, append};
use crate::wire::{Decoder, Outgoing, Progress, stop};
use crate::{ModelError, Reply, Stop};

const FINISHED: [&str; 8] = [
    "stop",
    "eos",
    "eos_token",
    "stop_sequence",
    "end_turn",
    "tool_calls",
    "function_call",
    "tool_use",
];
const CUT_OFF: [&str; 5] =
    ["length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"];

#[derive(Default)]
pub(super) struct ChatDecoder {
    /// Its id, model and usage.
    reply: Reply,
    text: String,
    refusal: String,
    reasoning: String,
    /// The field that the reasoning came in, and goes back in.
    reasoning_field: Option<&'static str>,
    details: Vec<Map<String, Value>>,
    extra_content: Option<Value>,
    /// Each with its `extra_content`.
    calls: Vec<(ToolCall, Option<Value>)>,
    /// Where in `calls` the latest call with each index is.
    indices: HashMap<Option<u64>, usize>,
    finish_reason: Option<String>,
    has_choice: bool,
    fingerprint: Option<String>,
}

impl ChatDecoder {
    /// Adds a whole body, or with `streamed` one chunk.
    fn add(&mut self, body: &[u8], streamed: Option<&mut String>) -> Result<Progress, ModelError> {
        let chunk: Chunk<'_> = json::read(body)?;
        if let Some(usage) = chunk.usage.or(chunk.x_groq.usage) {
            self.reply.usage = usage.into();
        }
        chunk.id.fill(&mut self.reply.id);
        chunk.model.fill(&mut self.reply.model);
        chunk.system_fingerprint.fill(&mut self.fingerprint);

        // Other choices come only if an extra body field asked for them.
        let is_first = |choice: &Completion<'_>| streamed.is_none() || choice.index.0 == 0;
        let mut has_error = chunk.error.is_set() || chunk.x_groq.error.is_set();
        let mut kept = 0;
        if let Some(choice) = chunk.choices.into_iter().find(is_first) {
            has_error |= choice.error.is_set();
            stop::update(&mut self.finish_reason, finish_reason(&choice), &FINISHED);
            // Perplexity sends both: an empty delta in a body, and all the text so far in a stream.
            let message = match streamed {
                Some(_) => choice.delta.or(choice.message),
                None => choice.message.or(choice.delta),
            };
            self.has_choice |= message.is_some() || self.finish_reason.is_some();
            kept = message.map_or(0, |message| self.add_message(message, streamed));
        }
        // OpenRouter follows `length` with an error that only says so again.
        if has_error && self.finish_reason.as_deref() != Some("length") {
            return Ok(Progress::Error);
        }
        Ok(Progress::Grew(kept))
    }

    /// Gives the bytes that it kept, as do the two below.
    fn add_message(&mut self, message: Message<'_>, streamed: Option<&mut String>) -> usize {
        let is_streamed = streamed.is_some();
        if let Some(text) = streamed {
            text.push_str(&message.content.0);
        }
        let mut kept = append(&mut self.text, message.content.0);
        kept += append(&mut self.refusal, message.refusal.0);
        let reasonings =
            [("reasoning_content", message.reasoning_content), ("reasoning", message.reasoning)];
        if let Some((field, more)) = reasonings.into_iter().find(|(_, more)| !more.0.is_empty()) {
            self.reasoning_field = Some(field);
            kept += append(&mut self.reasoning, more.0);
        }
        self.extra_content = message.extra_content.or(self.extra_content.take());
        for fragment in message.tool_calls.into_iter().flatten() {
            kept += self.add_call(fragment, is_streamed);
        }
        for detail in message.reasoning_details.into_iter().flatten() {
            kept += self.add_detail(detail, is_streamed);
        }
        kept
    }

    /// Some servers give every call the same index, or none, so a new id also starts a new call.
    fn add_call(&mut self, fragment: Fragment<'_>, is_streamed: bool) -> usize {
        let Fragment { index, id, extra_content, function: Function { name, arguments } } =
            fragment;
        let arguments = json::received_arguments(arguments);
        let more = ToolCall::new(id.unwrap_or_default(), name.unwrap_or_default(), arguments);
        let extra_size = extra_content.as_ref().map_or(0, |extra| extra.to_string().len());
        let kept = more.id.len() + more.name.len() + more.arguments.len() + extra_size;
        match self.indices.get(&index).and_then(|place| self.calls.get_mut(*place)) {
            Some((call, extra)) if is_streamed && continues(call, &more) => {
                call.arguments.push_str(&more.arguments);
                for (known, given) in [(&mut call.id, more.id), (&mut call.name, more.name)] {
                    if known.is_empty() {
                        *known = given;
                    }
                }
                *extra = extra_content.or(extra.take());
                kept
            }
            _ => {
                self.indices.insert(index, self.calls.len());
                self.calls.push((more, extra_content));
                kept + size_of::<ToolCall>()
            }
        }
    }

    /// `OpenRouter` streams one block of reasoning in pieces, and wants it back whole.
    fn add_detail(&mut self, detail: Map<String, Value>, is_streamed: bool) -> usize {
        let size = serde_json::to_string(&detail).map_or(0, |json| json.len());
        let is_piece = is_streamed && !detail.contains_key("data");
        let is_same_block = |last: &Map<String, Value>| {
            ["type", "index"].iter().all(|key| last.get(*key) == detail.get(*key))
        };
        let last = match self.details.last_mut() {
            Some(last) if is_piece && is_same_block(last) => last,
            _ => {
                self.details.push(detail);
                return size;
            }
        };
        for (key, value) in detail {
            match (last.get_mut(&key), value) {
                (Some(Value::String(all)), Value::String(more))
                    if key == "text" || key == "summary" =>
                {
                    all.push_str(&more);
                }
                (_, Value::Null) => {}
                (_, value) => _ = last.insert(key, value),
            }
        }
        size
    }

    fn stop(&mut self, outgoing: &Outgoing<'_>) -> Result<Stop, ModelError> {
        if !self.has_choice {
            return Err(ModelError::transport("the reply has no choices"));
        }
        let is_full = stop::reaches_limit(self.reply.usage, outgoing);
        let reason =
            self.finish_reason.as_deref().unwrap_or(if is_full { "length" } else { "stop" });
        // Gemini adds a reason of its own, as in `content_filter: SAFETY`.
        Ok(match reason.split(':').next().unwrap_or(reason) {
            "error" | "insufficient_system_resource" | "network_error" | "aborted" | "abort" => {
                return Err(ModelError::transport("the server broke off"));
            }
            _ if !self.refusal.is_empty() => Stop::Refused(std::mem::take(&mut self.refusal)),
            "tool_calls" | "function_call" | "tool_use" if self.calls.is_empty() => {
                stop::without_promised_call(outgoing)
            }
            known if FINISHED.contains(&known) => Stop::Done,
            known if CUT_OFF.contains(&known) => Stop::CutOff { default_limit: None },
            "content_filter" | "refusal" | "sensitive" | "safety" => {
                Stop::Refused("the content filter stopped it".into())
            }
            "function_call_filter" => Stop::BadToolCall(reason.to_owned()),
            other => stop::unknown(other),
        })
    }

    /// The fields of the message that must go back with its tool calls.
    fn take_echo(&mut self) -> Map<String, Value> {
        let mut echo = Map::new();
        let has_details = !self.details.is_empty();
        if has_details {
            echo.insert("reasoning_details".into(), std::mem::take(&mut self.details).into());
        }
        match self.reasoning_field {
            // OpenRouter's details hold its reasoning too.
            Some("reasoning") if has_details => {}
            Some(field) => {
                echo.insert(field.into(), std::mem::take(&mut self.reasoning).into());
            }
            None => {}
        }
        echo.extend(self.extra_content.take().map(|extra| ("extra_content".into(), extra)));
        echo
    }
}

impl Decoder for ChatDecoder {
    fn add_body(&mut self, body: &[u8]) -> Result<Progress, ModelError> {
        self.add(body, None)
    }

    #[cfg(feature = "http")]
    fn add_event(&mut self, data: &[u8], text: &mut String) -> Result<Progress, ModelError> {
        if json::is_done_marker(data) { Ok(Progress::End) } else { self.add(data, Some(text)) }
    }

    /// Not every server sends `[DONE]`.
    #[cfg(feature = "http")]
    fn may_end(&self) -> bool {
        self.finish_reason.is_some()
    }

    fn finish(mut self: Box<Self>, outgoing: &Outgoing<'_>) -> Result<Reply, ModelError> {
        let is_ollama = self.fingerprint.as_deref() == Some(shortening::FINGERPRINT);
        if is_ollama || outgoing.quirks.shortens_prompts {
            shortening::check(outgoing.request, self.reply.usage.input)?;
        }
        let stop = self.stop(outgoing)?;
        let opaque = |block| Part::Opaque(Opaque { provider: outgoing.provider.into(), block });

        let mut parts = Vec::with_capacity(1);
        if !self.calls.is_empty() {
            let echo = self.take_echo();
            if !echo.is_empty() {
                parts.push(opaque(echo.into()));
            }
        } else if self.text.trim_start().is_empty() && is_json(unfenced(&self.reasoning)) {
            // A server that waits in vain for the end of reasoning files the answer under it. Any
            // prose there may be real reasoning, whose drafts are no answer.
            self.text = self.reasoning;
        }
        if !self.text.is_empty() {
            parts.push(Part::Text(self.text));
        }
        for (call, extra) in self.calls {
            parts.extend(extra.map(|extra| opaque(serde_json::json!({ CALL_EXTRA: extra }))));
            parts.push(json::tool_call(call));
        }
        Ok(Reply { parts, stop, ..self.reply })
    }
}

/// The choice's reason in lower case, which is `length` if the provider behind a router said so.
fn finish_reason(choice: &Completion<'_>) -> Option<String> {
    let native = choice.native_finish_reason.get().unwrap_or_default();
    if CUT_OFF.iter().any(|known| known.eq_ignore_ascii_case(&native)) {
        return Some("length".into());
    }
    choice.finish_reason.get_any().map(|reason| reason.to_ascii_lowercase())
}

/// Whether `more`, which has the index of `call`, is more of it.
fn continues(call: &ToolCall, more: &ToolCall) -> bool {
    if !call.id.is_empty() && !more.id.is_empty() {
        return call.id == more.id;
    }
    if call.name.is_empty() || more.name.is_empty() {
        return true;
    }
    // With no ids to go by, the same name starts a new call once the last is whole.
    call.name == more.name && !(call.arguments.ends_with('}') && is_json(&call.arguments))
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn unfenced(text: &str) -> &str {
    let inner = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inner.map_or(text, |inner| inner.strip_prefix("json").unwrap_or(inner))
}
