use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::DEFAULT_LIMIT;
use crate::model::wire::json::{self, Count, append, or_default};
use crate::model::wire::{Assembly, Call, Step, classify};
use crate::model::{ModelError, Reply, Stop, Usage};
use crate::prompt::{Opaque, Part, ToolCall};

/// A whole reply, or the start of a streamed one.
#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Option<Vec<&'a RawValue>>,
    stop_reason: Option<StopReason>,
    stop_details: Option<StopDetails>,
    usage: Option<Tokens>,
    error: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StopReason {
    MaxTokens,
    /// It is unfinished, and no higher limit would help.
    #[serde(alias = "pause_turn")]
    ModelContextWindowExceeded,
    Refusal,
    SchemaEnforcementFailed,
    #[serde(other)]
    Finished,
}

#[derive(Deserialize)]
struct StopDetails {
    category: Option<String>,
    explanation: Option<String>,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: Option<EventType>,
    #[serde(default)]
    index: Count,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    content_block: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "or_default")]
    delta: Delta,
    usage: Option<Tokens>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum EventType {
    MessageStart,
    ContentBlockStart,
    ContentBlockDelta,
    MessageDelta,
    MessageStop,
    Error,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct Delta {
    text: Option<String>,
    partial_json: Option<String>,
    thinking: Option<String>,
    signature: Option<String>,
    stop_reason: Option<StopReason>,
    stop_details: Option<StopDetails>,
}

/// The fields of the blocks that we read.
#[derive(Deserialize)]
struct Fields<'a> {
    r#type: Option<BlockType>,
    text: Option<String>,
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum BlockType {
    Text,
    ToolUse,
    #[serde(other)]
    Other,
}

/// Each count is a running total, which a later event may leave out.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    #[serde(rename = "input_tokens")]
    fresh: Count,
    #[serde(rename = "cache_creation_input_tokens")]
    written: Count,
    #[serde(rename = "cache_read_input_tokens")]
    cached: Count,
    #[serde(rename = "output_tokens")]
    output: Count,
    #[serde(rename = "output_tokens_details", deserialize_with = "or_default")]
    details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    thinking_tokens: Count,
}

struct Block {
    part: Part,
    /// The pieces of `input` so far, which replace the empty one that a streamed block starts with.
    input: String,
}

/// The reply so far.
#[derive(Default)]
pub(super) struct Draft {
    blocks: BTreeMap<u64, Block>,
    stop_reason: Option<StopReason>,
    stop_details: Option<StopDetails>,
    tokens: Tokens,
    /// What an error turned out to mean. It replaces all else.
    verdict: Option<Reply>,
    is_done: bool,
}

pub(super) fn read(call: &Call<'_>, body: &[u8]) -> Result<Reply, ModelError> {
    let message: Message<'_> = json::read(body)?;
    if message.error.is_some() {
        return classify(200, body);
    }
    if message.content.is_none() && message.stop_reason.is_none() {
        return Err(ModelError::transport("the reply has no content"));
    }
    let mut draft = Draft::default();
    draft.start(message)?;
    draft.into_reply(call)
}

impl Draft {
    fn start(&mut self, message: Message<'_>) -> Result<(), ModelError> {
        for (index, block) in (0..).zip(message.content.into_iter().flatten()) {
            self.blocks.insert(index, Block::read(block)?);
        }
        (self.stop_reason, self.stop_details) = (message.stop_reason, message.stop_details);
        self.tokens.update(message.usage);
        Ok(())
    }

    fn into_reply(self, call: &Call<'_>) -> Result<Reply, ModelError> {
        let usage = self.tokens.into();
        if let Some(reply) = self.verdict {
            return Ok(reply.with_usage(usage));
        }
        let parts = self.blocks.into_values().filter_map(|block| block.finish(call.provider));
        let reply = Reply::new(parts.collect()).with_usage(usage);
        Ok(match self.stop_reason {
            None | Some(StopReason::Finished) => reply,
            Some(StopReason::MaxTokens) => {
                // Constrained decoding can emit white space up to any limit.
                let text = reply.text();
                let is_stuck = text.len() - text.trim_end().len() > 200;
                let is_ours = call.request.max_tokens.is_none() && !is_stuck;
                reply.with_stop(Stop::CutOff { default_limit: is_ours.then_some(DEFAULT_LIMIT) })
            }
            Some(StopReason::ModelContextWindowExceeded) => {
                reply.with_stop(Stop::CutOff { default_limit: None })
            }
            Some(StopReason::Refusal) => {
                let reason = self.stop_details.and_then(|it| it.explanation.or(it.category));
                let reason = reason.unwrap_or_else(|| "the model declined".into());
                Reply::default().with_usage(usage).with_stop(Stop::Refused(reason))
            }
            Some(StopReason::SchemaEnforcementFailed) => {
                return Err(ModelError::transport("the server could not enforce the schema"));
            }
        })
    }
}

impl Assembly for Draft {
    fn take(&mut self, data: &[u8], text: &mut String) -> Result<Step, ModelError> {
        let event: Event<'_> = json::read(data)?;
        let kind = if event.error.is_some() { Some(EventType::Error) } else { event.r#type };
        let mut kept = 0;
        match (kind, event.message, event.content_block) {
            (Some(EventType::MessageStart), Some(message), _) => {
                self.start(json::read(message.get().as_bytes())?)?;
            }
            (Some(EventType::ContentBlockStart), _, Some(raw)) => {
                let block = Block::read(raw)?;
                if let Part::Text(start) = &block.part {
                    text.push_str(start);
                }
                self.blocks.insert(event.index.0, block);
                kept = raw.get().len() + size_of::<Block>();
            }
            (Some(EventType::ContentBlockDelta), ..) => {
                let block = self.blocks.entry(event.index.0).or_insert_with(|| {
                    kept = size_of::<Block>();
                    Block { part: Part::Text(String::new()), input: String::new() }
                });
                kept += block.extend(event.delta, text);
            }
            (Some(EventType::MessageDelta), ..) => {
                self.stop_reason = event.delta.stop_reason.or(self.stop_reason);
                self.stop_details = event.delta.stop_details.or(self.stop_details.take());
                self.tokens.update(event.usage);
            }
            (Some(EventType::MessageStop), ..) => self.is_done = true,
            (Some(EventType::Error), ..) => self.verdict = Some(classify(200, data)?),
            _ => {}
        }
        Ok(if self.is_whole() { Step::End } else { Step::Grew(kept) })
    }

    fn is_whole(&self) -> bool {
        self.is_done || self.verdict.is_some()
    }

    fn finish(self: Box<Self>, call: &Call<'_>) -> Result<Reply, ModelError> {
        self.into_reply(call)
    }
}

impl Block {
    fn read(raw: &RawValue) -> Result<Self, ModelError> {
        let raw = raw.get().as_bytes();
        let Fields { r#type, text, id, name, input } = json::read(raw)?;
        let part = match r#type {
            None | Some(BlockType::Text) => Part::Text(text.unwrap_or_default()),
            Some(BlockType::ToolUse) => Part::ToolCall(ToolCall {
                id: id.unwrap_or_default(),
                name: name.unwrap_or_default(),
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
                if let Some((old, new)) = block.get_mut("input").zip(self.input.parse().ok()) {
                    *old = new;
                }
                Some(Part::Opaque(Opaque { provider: provider.into(), block }))
            }
            part => Some(part),
        }
    }
}

impl Tokens {
    fn update(&mut self, later: Option<Self>) {
        let Some(later) = later else { return };
        for (count, later) in [
            (&mut self.fresh, later.fresh),
            (&mut self.written, later.written),
            (&mut self.cached, later.cached),
            (&mut self.output, later.output),
            (&mut self.details.thinking_tokens, later.details.thinking_tokens),
        ] {
            if later.0 > 0 {
                *count = later;
            }
        }
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        Self {
            input: tokens.fresh.0.saturating_add(tokens.written.0).saturating_add(tokens.cached.0),
            output: tokens.output.0,
            cached: tokens.cached.0,
            reasoning: tokens.details.thinking_tokens.0,
        }
    }
}
