use std::borrow::Cow;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::event::{Event, OutputItem, RawOutput, Response};
use super::{LABELS, Labels};
use crate::message::{Opaque, Part, ToolCall};
use crate::wire::json::{self, Lazy};
use crate::wire::{Decoder, Outgoing, Progress, stop};
use crate::{ModelError, Reply, Stop};

/// The phase of a message in which the model says what it is about to do.
const COMMENTARY: &str = "commentary";

#[derive(Default)]
pub(super) struct ResponsesDecoder {
    /// Its id, model and usage.
    reply: Reply,
    /// `None` until a whole response has come.
    stop: Option<Stop>,
    items: Vec<Item>,
    /// Whether reasoning is among the items so far.
    has_reasoning: bool,
    /// Whether the last message or call says of itself that it is incomplete.
    ends_incomplete: bool,
    refusal: String,
    /// The index of the commentary that is being streamed, whose text is no part of the answer.
    commentary: Option<u64>,
    /// The streamed text that no finished item has repeated yet.
    unconfirmed: String,
}

enum Item {
    Reasoning(Value),
    Message(String, Labels),
    Call(ToolCall, Labels),
}

impl ResponsesDecoder {
    /// `raw` is the item as it was written, if it is reasoning.
    fn add_item(&mut self, item: OutputItem<'_>, raw: Option<&RawValue>) -> Result<(), ModelError> {
        let owned = |field: Lazy<'_>| field.get().map(Cow::into_owned);
        // An id matters only to reasoning, which names the items that follow it.
        let labels = Labels {
            id: if self.has_reasoning { owned(item.id) } else { None },
            phase: owned(item.phase),
        };
        let is_incomplete = item.status.get().as_deref() == Some("incomplete");
        match item.r#type.get().as_deref() {
            Some("message") => {
                self.ends_incomplete = is_incomplete;
                self.refusal += &item.content.refusal;
                self.items.push(Item::Message(item.content.text, labels));
            }
            Some("function_call") => {
                self.ends_incomplete = is_incomplete;
                let id = owned(item.call_id).unwrap_or_default();
                let name = owned(item.name).unwrap_or_default();
                let call = ToolCall::new(id, name, json::received_arguments(item.arguments));
                self.items.push(Item::Call(call, labels));
            }
            Some("reasoning") => {
                let mut fields: Map<String, Value> =
                    json::read(raw.map_or("{}", RawValue::get).as_bytes())?;
                fields.retain(|_, value| !value.is_null());
                // With neither of these it only points to something that the server has not stored.
                let has_text =
                    fields.get("content").is_some_and(|content| content.get(0).is_some());
                if has_text || item.encrypted_content.get().is_some() {
                    self.has_reasoning = true;
                    self.items.push(Item::Reasoning(fields.into()));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds a whole response. `implied` is its status if it gives none.
    fn add_response(&mut self, body: &[u8], implied: &str) -> Result<Progress, ModelError> {
        let response: Response<'_> = json::read(body)?;
        let status = response.status.get_any();
        if response.error.is_set() || status.as_deref() == Some("failed") {
            return Ok(Progress::Error);
        }
        if status.is_none() && response.output.is_none() {
            return Err(ModelError::transport("the reply has no output"));
        }
        response.id.fill(&mut self.reply.id);
        response.model.fill(&mut self.reply.model);
        self.reply.usage = response.usage.unwrap_or_default().into();

        // Some servers do not repeat the items that they have streamed.
        let output = response.output.unwrap_or_default();
        if !output.is_empty() {
            self.items.clear();
            self.has_reasoning = false;
            self.refusal.clear();
        } else if !self.unconfirmed.is_empty() {
            self.items
                .push(Item::Message(std::mem::take(&mut self.unconfirmed), Labels::default()));
        }
        let needs_raw = output.iter().any(|it| it.r#type.get().as_deref() == Some("reasoning"));
        let raw = if needs_raw { json::read(body)? } else { RawOutput::default() };
        for (index, item) in output.into_iter().enumerate() {
            self.add_item(item, raw.output.get(index).copied())?;
        }
        let reason = response.incomplete_details.reason.get_any();
        self.stop = Some(read_stop(status.as_deref().unwrap_or(implied), reason.as_deref()));
        Ok(Progress::End)
    }
}

fn read_stop(status: &str, incomplete_reason: Option<&str>) -> Stop {
    match incomplete_reason.unwrap_or(status) {
        "completed" => Stop::Done,
        "max_output_tokens" | "max_tokens" | "length" => Stop::CutOff { default_limit: None },
        "content_filter" => Stop::Refused("the content filter stopped it".into()),
        other => stop::unknown(other),
    }
}

impl Decoder for ResponsesDecoder {
    fn add_body(&mut self, body: &[u8]) -> Result<Progress, ModelError> {
        self.add_response(body, "completed")
    }

    fn add_event(&mut self, data: &[u8], text: &mut String) -> Result<Progress, ModelError> {
        if json::is_done_marker(data) {
            return Ok(Progress::Grew(0));
        }
        let event: Event<'_> = json::read(data)?;
        let kind = event.r#type.get().unwrap_or_default();
        if event.error.is_set() || kind == "error" || kind == "response.failed" {
            return Ok(Progress::Error);
        }
        let (index, delta) = (event.output_index.0, event.delta.get().unwrap_or_default());
        match (&*kind, event.item, event.response) {
            ("response.output_text.delta", ..) if self.commentary != Some(index) => {
                text.push_str(&delta);
                self.unconfirmed.push_str(&delta);
            }
            ("response.output_item.added", Some(item), _) => {
                let OutputItem { phase, .. } = json::read(item.get().as_bytes())?;
                self.commentary = (phase.get().as_deref() == Some(COMMENTARY)).then_some(index);
            }
            ("response.output_item.done", Some(item), _) => {
                self.add_item(json::read(item.get().as_bytes())?, Some(item))?;
                if matches!(self.items.last(), Some(Item::Message(..))) {
                    self.unconfirmed.clear();
                }
            }
            ("response.completed" | "response.done", _, Some(response)) => {
                return self.add_response(response.get().as_bytes(), "completed");
            }
            ("response.incomplete", _, Some(response)) => {
                return self.add_response(response.get().as_bytes(), "incomplete");
            }
            _ => {}
        }
        Ok(Progress::Grew(delta.len() + event.item.map_or(0, |item| item.get().len())))
    }

    fn finish(self: Box<Self>, outgoing: &Outgoing<'_>) -> Result<Reply, ModelError> {
        let stop = match self.stop {
            None => return Err(ModelError::transport("the reply has no output")),
            Some(_) if !self.refusal.is_empty() => Stop::Refused(self.refusal),
            // Ollama calls every response completed.
            Some(Stop::Done) if self.ends_incomplete || fills_limit(&self.reply, outgoing) => {
                Stop::CutOff { default_limit: None }
            }
            Some(stop) => stop,
        };
        let opaque = |block| Part::Opaque(Opaque { provider: outgoing.provider.into(), block });
        let has_calls = self.items.iter().any(|item| matches!(item, Item::Call(..)));
        let mut parts = Vec::with_capacity(self.items.len());
        for item in self.items {
            let (part, labels) = match item {
                Item::Reasoning(item) => (opaque(item), Labels::default()),
                Item::Message(text, _) if text.is_empty() => continue,
                // Blank text is never sent back, so its labels would go with the call after it.
                Item::Message(text, _) if has_calls && text.trim_start().is_empty() => continue,
                // Beside calls, text is a preamble in every format. Elsewhere it would be the answer.
                Item::Message(text, labels)
                    if !has_calls && labels.phase.as_deref() == Some(COMMENTARY) =>
                {
                    (opaque(commentary(&text, &labels)), Labels::default())
                }
                Item::Message(text, labels) => (Part::Text(text), labels),
                Item::Call(call, labels) => (json::tool_call(call), labels),
            };
            if labels.id.is_some() || labels.phase.is_some() {
                parts.push(opaque(json!({ LABELS: labels })));
            }
            parts.push(part);
        }
        Ok(Reply { parts, stop, ..self.reply })
    }
}

fn fills_limit(reply: &Reply, outgoing: &Outgoing<'_>) -> bool {
    let limit = outgoing.extra_limit.or(super::limit(outgoing));
    limit.is_some_and(|limit| reply.usage.output == u64::from(limit))
}

/// The item that takes commentary back to the model.
fn commentary(text: &str, labels: &Labels) -> Value {
    let mut item = json!(labels);
    item["type"] = "message".into();
    item["role"] = "assistant".into();
    item["content"] = json!([{"type": "output_text", "text": text, "annotations": []}]);
    item
}
