//! A whole reply has the form of one chunk of a stream, so one reader serves both.

use std::collections::HashMap;
use std::fmt;

use serde::de::{self, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::ErrorKind;
use crate::model::wire::json::{self, Count, append, or_default};
use crate::model::wire::{Assembly, Call, Quirks, Step, classify};
use crate::model::{ModelError, Reply, Stop, Usage};
use crate::prompt::{Opaque, Part, ToolCall, Turn};

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow, default, deserialize_with = "or_default")]
    choices: Vec<Choice<'a>>,
    usage: Option<Tokens>,
    error: Option<IgnoredAny>,
    x_groq: Option<Groq>,
}

#[derive(Deserialize)]
struct Groq {
    usage: Option<Tokens>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(default)]
    index: Count,
    #[serde(borrow)]
    message: Option<Message<'a>>,
    #[serde(borrow)]
    delta: Option<Message<'a>>,
    finish_reason: Option<Finish>,
    error: Option<IgnoredAny>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Finish {
    #[serde(alias = "max_tokens", alias = "model_length")]
    Length,
    ContentFilter,
    #[serde(alias = "insufficient_system_resource", alias = "aborted", alias = "abort")]
    Error,
    #[serde(rename = "")]
    NotYet,
    #[serde(other)]
    Stop,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    content: Content,
    refusal: Content,
    reasoning_content: Content,
    reasoning: Content,
    reasoning_details: Option<Vec<Map<String, Value>>>,
    #[serde(borrow)]
    tool_calls: Option<Vec<Fragment<'a>>>,
}

/// A tool call, or a piece of one.
#[derive(Deserialize)]
struct Fragment<'a> {
    index: Option<u64>,
    id: Option<String>,
    #[serde(borrow, default, deserialize_with = "or_default")]
    function: Function<'a>,
}

#[derive(Default, Deserialize)]
struct Function<'a> {
    name: Option<String>,
    /// A string of JSON, or from some servers the object itself.
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    prompt_tokens: Count,
    completion_tokens: Count,
    prompt_cache_hit_tokens: Count,
    #[serde(deserialize_with = "or_default")]
    prompt_tokens_details: Details,
    #[serde(deserialize_with = "or_default")]
    completion_tokens_details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    cached_tokens: Count,
    reasoning_tokens: Count,
}

/// The reply so far.
#[derive(Default)]
pub(super) struct Draft {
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
    /// What an error turned out to mean. It replaces all else.
    verdict: Option<Reply>,
    is_done: bool,
}

impl Draft {
    /// Adds a whole body, or with `streamed` one chunk, and gives the bytes that it kept.
    pub(super) fn add(
        &mut self,
        body: &[u8],
        mut streamed: Option<&mut String>,
    ) -> Result<usize, ModelError> {
        let Chunk { choices, usage, error, x_groq } = json::read(body)?;
        let (groq_usage, groq_error) = x_groq.map_or((None, None), |it| (it.usage, it.error));
        if error.or(groq_error).is_some() || choices.iter().any(|choice| choice.error.is_some()) {
            self.verdict = Some(classify(200, body)?);
            return Ok(0);
        }
        if let Some(tokens) = usage.or(groq_usage) {
            self.usage = tokens.into();
        }
        // Other choices come only if an extra body field asked for them.
        let is_first = |choice: &Choice<'_>| streamed.is_none() || choice.index.0 == 0;
        let Some(choice) = choices.into_iter().find(is_first) else { return Ok(0) };
        self.finish = choice.finish_reason.filter(|it| *it != Finish::NotYet).or(self.finish);
        let message = choice.delta.or(choice.message);
        self.has_choice |= message.is_some() || self.finish.is_some();
        let Some(message) = message else { return Ok(0) };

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
        Ok(kept)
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
            // With no ids to go by, a second name starts a new call once the first is whole.
            _ => name.is_empty() || serde_json::from_str::<IgnoredAny>(&call.arguments).is_err(),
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

    pub(super) fn into_reply(mut self, provider: &str) -> Result<Reply, ModelError> {
        if let Some(reply) = self.verdict {
            return Ok(reply.with_usage(self.usage));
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
                parts.push(Part::Opaque(Opaque { provider: provider.into(), block: block.into() }));
            }
        } else if stop == Stop::Done && self.text.trim_start().is_empty() {
            // A server that waits in vain for the end of reasoning files the answer under it.
            self.text = self.reasoning;
        }
        parts.extend((!self.text.is_empty()).then_some(Part::Text(self.text)));
        parts.extend(self.calls.into_iter().map(json::tool_call));
        Ok(Reply { parts, stop, usage: self.usage })
    }
}

impl Assembly for Draft {
    fn take(&mut self, data: &[u8], text: &mut String) -> Result<Step, ModelError> {
        self.is_done = data.trim_ascii() == b"[DONE]";
        let kept = if self.is_done { 0 } else { self.add(data, Some(text))? };
        Ok(if self.is_whole() { Step::End } else { Step::Grew(kept) })
    }

    fn is_whole(&self) -> bool {
        self.is_done || self.verdict.is_some()
    }

    fn finish(self: Box<Self>, call: &Call<'_>) -> Result<Reply, ModelError> {
        check_prompt_was_read(call, self.into_reply(call.provider)?)
    }
}

/// Refuses the answer to a prompt that the server shortened. No tokenizer takes less than a token
/// for a word, or for three letters outside ASCII, so a lower count gives that away.
pub(super) fn check_prompt_was_read(call: &Call<'_>, reply: Reply) -> Result<Reply, ModelError> {
    /// No server's context is smaller.
    const SMALLEST_CONTEXT: usize = 512;
    if !call.quirks.has(Quirks::SHORTENS_PROMPTS) || reply.usage.input == 0 {
        return Ok(reply);
    }
    let texts = call.request.turns.iter().flat_map(Turn::parts).filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        Part::ToolResult(result) => Some(&result.content),
        _ => None,
    });
    let words = texts.chain([&*call.request.system]).flat_map(|text| {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    });
    let least: usize = words
        .map(|word| if word.is_ascii() { word.len() / 16 } else { word.len() / 12 }.max(1))
        .sum();
    if least <= SMALLEST_CONTEXT || reply.usage.input >= least as u64 {
        return Ok(reply);
    }
    let read = reply.usage.input;
    let message = format!(
        "the server read {read} tokens of a prompt that has at least {least}: \
         raise its context length (OLLAMA_CONTEXT_LENGTH)"
    );
    Err(ModelError::new(ErrorKind::Rejected, message))
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let cached = tokens.prompt_tokens_details.cached_tokens;
        Self {
            input: tokens.prompt_tokens.0,
            output: tokens.completion_tokens.0,
            cached: cached.0.max(tokens.prompt_cache_hit_tokens.0),
            reasoning: tokens.completion_tokens_details.reasoning_tokens.0,
        }
    }
}

/// Text that may come as a string, as null or as a list of parts.
#[derive(Default)]
struct Content(String);

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Content {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut parts: A) -> Result<Self, A::Error> {
        while let Some(part) = parts.next_element::<Value>()? {
            if matches!(part["type"].as_str(), None | Some("text" | "output_text")) {
                self.0.extend(part.as_str().or(part["text"].as_str()));
            }
        }
        Ok(self)
    }
}
