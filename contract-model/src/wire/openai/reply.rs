use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::chunk::{Choice, Chunk, Finish, Fragment, Function};
use super::shortening;
use crate::message::{Opaque, Part, ToolCall};
use crate::wire::json::{self, append};
use crate::wire::{Call, Draft, Quirks, Step};
use crate::{ModelError, Reply, Stop, Usage};

#[derive(Default)]
pub(super) struct Received {
    text: String,
    refusal: String,
    reasoning: String,
    /// The reasoning came as `reasoning_content`, which must go back with its tool calls.
    echoes_reasoning: bool,
    details: Vec<Map<String, Value>>,
    calls: Vec<ToolCall>,
    /// Where in `calls` the latest call with each index is.
    indices: HashMap<Option<u64>, usize>,
    finish: Option<Finish>,
    usage: Usage,
    has_choice: bool,
    is_from_ollama: bool,
}

impl Received {
    /// Adds a whole body, or with `streamed` one chunk.
    fn add(&mut self, body: &[u8], mut streamed: Option<&mut String>) -> Result<Step, ModelError> {
        let Chunk { choices, usage, error, x_groq, system_fingerprint } = json::read(body)?;
        let (groq_usage, groq_error) = x_groq.map_or((None, None), |it| (it.usage, it.error));
        if error.or(groq_error).is_some() || choices.iter().any(|choice| choice.error.is_some()) {
            return Ok(Step::Error);
        }
        self.is_from_ollama |=
            system_fingerprint.is_some_and(|it| it.get() == shortening::FINGERPRINT);
        if let Some(tokens) = usage.or(groq_usage) {
            self.usage = tokens.into();
        }
        // Other choices come only if an extra body field asked for them.
        let is_first = |choice: &Choice<'_>| streamed.is_none() || choice.index.0 == 0;
        let Some(choice) = choices.into_iter().find(is_first) else { return Ok(Step::Grew(0)) };
        self.finish = choice.finish_reason.filter(|it| *it != Finish::NotYet).or(self.finish);
        let message = choice.delta.or(choice.message);
        self.has_choice |= message.is_some() || self.finish.is_some();
        let Some(message) = message else { return Ok(Step::Grew(0)) };

        if let Some(text) = &mut streamed {
            text.push_str(&message.content.0);
        }
        let mut kept = append(&mut self.text, message.content.0);
        kept += append(&mut self.refusal, message.refusal.0);
        let is_echoed = !message.reasoning_content.0.is_empty();
        self.echoes_reasoning |= is_echoed;
        let reasoning = if is_echoed { message.reasoning_content } else { message.reasoning };
        kept += append(&mut self.reasoning, reasoning.0);
        for fragment in message.tool_calls.into_iter().flatten() {
            kept += self.add_call(fragment, streamed.is_some());
        }
        for detail in message.reasoning_details.into_iter().flatten() {
            kept += self.add_detail(detail, streamed.is_some());
        }
        Ok(Step::Grew(kept))
    }

    /// Some servers give every call the same index, or none, so a new id also starts a new call.
    fn add_call(&mut self, fragment: Fragment<'_>, is_streamed: bool) -> usize {
        let Fragment { index, id, function: Function { name, arguments } } = fragment;
        let (id, name) = (id.unwrap_or_default(), name.unwrap_or_default());
        let arguments = arguments.map_or_else(String::new, |raw| {
            serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().to_owned())
        });
        let continues = |call: &&mut ToolCall| match (id.is_empty(), call.id.is_empty()) {
            (false, false) => id == call.id,
            _ if name.is_empty() || call.name.is_empty() => true,
            // With no ids to go by, the same name starts a new call once the last is whole.
            _ => name == call.name && !(call.arguments.ends_with('}') && is_json(&call.arguments)),
        };
        let place = self.indices.get(&index).filter(|_| is_streamed);
        let kept = id.len() + name.len() + arguments.len();
        if let Some(call) = place.and_then(|place| self.calls.get_mut(*place)).filter(continues) {
            call.arguments.push_str(&arguments);
            for (known, given) in [(&mut call.id, id), (&mut call.name, name)] {
                if known.is_empty() {
                    *known = given;
                }
            }
            return kept;
        }
        self.indices.insert(index, self.calls.len());
        self.calls.push(ToolCall { id, name, arguments });
        kept + size_of::<ToolCall>()
    }

    /// `OpenRouter` streams one block of reasoning in pieces, and wants it back whole.
    fn add_detail(&mut self, detail: Map<String, Value>, is_streamed: bool) -> usize {
        let size = serde_json::to_string(&detail).map_or(0, |json| json.len());
        let continues = |last: &&mut Map<String, Value>| {
            let is_same = ["type", "index"].iter().all(|key| last.get(*key) == detail.get(*key));
            is_streamed && is_same && !detail.contains_key("data")
        };
        let Some(last) = self.details.last_mut().filter(continues) else {
            self.details.push(detail);
            return size;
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
}

impl Draft for Received {
    fn add_body(&mut self, body: &[u8]) -> Result<Step, ModelError> {
        self.add(body, None)
    }

    fn add_event(&mut self, data: &[u8], text: &mut String) -> Result<Step, ModelError> {
        if data.trim_ascii() == b"[DONE]" { Ok(Step::End) } else { self.add(data, Some(text)) }
    }

    fn finish(mut self: Box<Self>, call: &Call<'_>) -> Result<Reply, ModelError> {
        if self.is_from_ollama || call.quirks.has(Quirks::SHORTENS_PROMPTS) {
            shortening::check(call.request, self.usage.input)?;
        }
        let stop = match self.finish {
            _ if !self.has_choice => return Err(ModelError::transport("the reply has no choices")),
            Some(Finish::Error) => return Err(ModelError::transport("the server broke off")),
            _ if !self.refusal.is_empty() => Stop::Refused(self.refusal),
            Some(Finish::ContentFilter) => Stop::Refused("the content filter stopped it".into()),
            Some(Finish::Length) => Stop::CutOff { default_limit: None },
            _ => Stop::Done,
        };

        let mut parts = Vec::with_capacity(1);
        if !self.calls.is_empty() {
            let mut block = Map::new();
            if self.echoes_reasoning {
                block.insert("reasoning_content".into(), self.reasoning.into());
            }
            if !self.details.is_empty() {
                block.insert("reasoning_details".into(), self.details.into());
            }
            if !block.is_empty() {
                parts.push(Part::Opaque(Opaque {
                    provider: call.provider.into(),
                    block: block.into(),
                }));
            }
        } else if self.text.trim_start().is_empty() && is_json(unfenced(&self.reasoning)) {
            // A server that waits in vain for the end of reasoning files the answer under it. Any
            // prose there may be real reasoning, whose drafts are no answer.
            self.text = self.reasoning;
        }
        parts.extend((!self.text.is_empty()).then_some(Part::Text(self.text)));
        parts.extend(self.calls.into_iter().map(json::tool_call));
        Ok(Reply { parts, stop, usage: self.usage, ..Reply::default() })
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn unfenced(text: &str) -> &str {
    let inner = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inner.map_or(text, |inner| inner.strip_prefix("json").unwrap_or(inner))
}
