use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use super::event::{BlockType, Delta, Event, EventType, Fields, Message, StopDetails, Tokens};
use crate::message::{Opaque, Part, ToolCall};
use crate::wire::json::{self, append};
use crate::wire::{Decoder, Outgoing, Progress, stop};
use crate::{ModelError, Reply, Stop};

const FINISHED: [&str; 3] = ["end_turn", "tool_use", "stop_sequence"];

struct Block {
    part: Part,
    /// The pieces of `input` so far, which replace the empty one that a streamed block starts with.
    input: String,
}

#[derive(Default)]
pub(super) struct AnthropicDecoder {
    blocks: BTreeMap<u64, Block>,
    id: Option<String>,
    model: Option<String>,
    stop_reason: Option<String>,
    stop_details: Option<StopDetails>,
    tokens: Tokens,
    has_content: bool,
}

impl Decoder for AnthropicDecoder {
    fn add_body(&mut self, body: &[u8]) -> Result<Progress, ModelError> {
        let message: Message<'_> = json::read(body)?;
        if message.error.is_set() {
            return Ok(Progress::Error);
        }
        message.id.fill(&mut self.id);
        message.model.fill(&mut self.model);
        self.has_content = message.content.is_some();
        for (index, block) in (0..).zip(message.content.into_iter().flatten()) {
            self.blocks.insert(index, Block::read(block)?);
        }
        (self.stop_reason, self.stop_details) = (message.stop_reason, message.stop_details);
        self.tokens.update(message.usage);
        Ok(Progress::Grew(body.len()))
    }

    fn add_event(&mut self, data: &[u8], text: &mut String) -> Result<Progress, ModelError> {
        if json::is_done_marker(data) {
            return Ok(Progress::Grew(0));
        }
        let event: Event<'_> = json::read(data)?;
        let kind = if event.error.is_set() { Some(EventType::Error) } else { event.r#type };
        Ok(match (kind, event.message, event.content_block) {
            (Some(EventType::MessageStart), Some(message), _) => {
                self.add_body(message.get().as_bytes())?
            }
            (Some(EventType::ContentBlockStart), _, Some(raw)) => {
                let block = Block::read(raw)?;
                if let Part::Text(start) = &block.part {
                    text.push_str(start);
                }
                self.blocks.insert(event.index.0, block);
                Progress::Grew(raw.get().len() + size_of::<Block>())
            }
            (Some(EventType::ContentBlockDelta), ..) => {
                let mut kept = 0;
                let block = self.blocks.entry(event.index.0).or_insert_with(|| {
                    kept = size_of::<Block>();
                    Block { part: Part::Text(String::new()), input: String::new() }
                });
                Progress::Grew(kept + block.extend(event.delta, text))
            }
            (Some(EventType::MessageDelta), ..) => {
                stop::update(&mut self.stop_reason, event.delta.stop_reason, &FINISHED);
                self.stop_details = event.delta.stop_details.or(self.stop_details.take());
                self.tokens.update(event.usage);
                Progress::Grew(0)
            }
            (Some(EventType::MessageStop), ..) => Progress::End,
            (Some(EventType::Error), ..) => Progress::Error,
            _ => Progress::Grew(0),
        })
    }

    fn finish(mut self: Box<Self>, outgoing: &Outgoing<'_>) -> Result<Reply, ModelError> {
        let usage = self.tokens.into();
        let reason = match self.stop_reason.as_deref() {
            None | Some("") if stop::reaches_limit(usage, outgoing) => Some("max_tokens"),
            Some("") => None,
            given => given,
        };
        let has_calls = self.blocks.values().any(|block| matches!(block.part, Part::ToolCall(_)));
        let stop = match reason {
            None if !self.has_content && self.blocks.is_empty() => {
                return Err(ModelError::transport("the reply has no content"));
            }
            None => Stop::Done,
            Some("tool_use") if !has_calls => stop::without_promised_call(outgoing),
            Some(known) if FINISHED.contains(&known) => Stop::Done,
            Some("max_tokens")
                if outgoing.extra_limit.or(outgoing.request.max_tokens).is_none() =>
            {
                Stop::CutOff { default_limit: outgoing.max_tokens() }
            }
            Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => {
                Stop::CutOff { default_limit: None }
            }
            Some("refusal") => {
                self.blocks.clear();
                let reason = self.stop_details.and_then(|it| it.explanation.or(it.category));
                Stop::Refused(reason.unwrap_or_else(|| "the model declined".into()))
            }
            Some("schema_enforcement_failed") => {
                return Err(ModelError::transport("the server could not enforce the schema"));
            }
            Some(other) => stop::unknown(other),
        };
        let parts = self.blocks.into_values().filter_map(|block| block.finish(outgoing.provider));
        let parts = parts.collect();
        Ok(Reply { parts, stop, usage, id: self.id, model: self.model, ..Reply::default() })
    }
}

impl Block {
    fn read(raw: &RawValue) -> Result<Self, ModelError> {
        let raw = raw.get().as_bytes();
        let Fields { r#type, text, id, name, input } = json::read(raw)?;
        let string = |field: Option<&RawValue>| {
            field.map_or(Ok(String::new()), |field| json::read(field.get().as_bytes()))
        };
        let part = match r#type {
            None | Some(BlockType::Text) => Part::Text(string(text)?),
            Some(BlockType::ToolUse) => Part::ToolCall(ToolCall {
                id: string(id)?,
                name: string(name)?,
                arguments: input.map(|input| input.get().to_owned()).unwrap_or_default(),
            }),
            Some(BlockType::Other) => {
                Part::Opaque(Opaque { provider: String::new(), block: json::read(raw)? })
            }
        };
        Ok(Self { part, input: String::new() })
    }

    /// Gives the bytes that it kept.
    fn extend(&mut self, delta: Delta, streamed: &mut String) -> usize {
        let mut kept = append(&mut self.input, delta.partial_json.unwrap_or_default());
        match (&mut self.part, delta.text) {
            (Part::Text(text), Some(more)) => {
                streamed.push_str(&more);
                kept += append(text, more);
            }
            (Part::Opaque(Opaque { block: Value::Object(fields), .. }), _) => {
                for (name, more) in [("thinking", delta.thinking), ("signature", delta.signature)] {
                    let Some(more) = more else { continue };
                    kept += more.len();
                    match fields.get_mut(name) {
                        Some(Value::String(all)) => all.push_str(&more),
                        _ => _ = fields.insert(name.into(), more.into()),
                    }
                }
            }
            _ => {}
        }
        kept
    }

    fn finish(self, provider: &str) -> Option<Part> {
        match self.part {
            Part::Text(text) if text.is_empty() => None,
            Part::ToolCall(call) if self.input.is_empty() => Some(json::tool_call(call)),
            Part::ToolCall(call) => {
                Some(json::tool_call(ToolCall { arguments: self.input, ..call }))
            }
            Part::Opaque(Opaque { mut block, .. }) => {
                // A tool that the server runs itself streams its input as well.
                if let (Some(old), Ok(new)) = (block.get_mut("input"), self.input.parse()) {
                    *old = new;
                }
                Some(Part::Opaque(Opaque { provider: provider.into(), block }))
            }
            part => Some(part),
        }
    }
}
