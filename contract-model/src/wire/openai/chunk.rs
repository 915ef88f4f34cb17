//! The fields that we read. A whole reply has the form of one chunk of a stream.

use std::fmt;

use serde::de::{self, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::Usage;
use crate::wire::json::{Count, or_default};

#[derive(Deserialize)]
pub(super) struct Chunk<'a> {
    #[serde(borrow, default, deserialize_with = "or_default")]
    pub(super) choices: Vec<Choice<'a>>,
    pub(super) usage: Option<Counts>,
    pub(super) error: Option<IgnoredAny>,
    pub(super) x_groq: Option<Groq>,
    #[serde(borrow)]
    pub(super) system_fingerprint: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub(super) struct Groq {
    pub(super) usage: Option<Counts>,
    pub(super) error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Choice<'a> {
    #[serde(default)]
    pub(super) index: Count,
    #[serde(borrow)]
    pub(super) message: Option<Message<'a>>,
    #[serde(borrow)]
    pub(super) delta: Option<Message<'a>>,
    pub(super) finish_reason: Option<Finish>,
    pub(super) error: Option<IgnoredAny>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Finish {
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
pub(super) struct Message<'a> {
    pub(super) content: Content,
    pub(super) refusal: Content,
    pub(super) reasoning_content: Content,
    pub(super) reasoning: Content,
    pub(super) reasoning_details: Option<Vec<Map<String, Value>>>,
    #[serde(borrow)]
    pub(super) tool_calls: Option<Vec<Fragment<'a>>>,
}

/// A tool call, or a piece of one.
#[derive(Deserialize)]
pub(super) struct Fragment<'a> {
    pub(super) index: Option<u64>,
    pub(super) id: Option<String>,
    #[serde(borrow, default, deserialize_with = "or_default")]
    pub(super) function: Function<'a>,
}

#[derive(Default, Deserialize)]
pub(super) struct Function<'a> {
    pub(super) name: Option<String>,
    /// A string of JSON, or from some servers the object itself.
    #[serde(borrow)]
    pub(super) arguments: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Counts {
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

impl From<Counts> for Usage {
    fn from(tokens: Counts) -> Self {
        let cached = tokens.prompt_tokens_details.cached_tokens;
        Self {
            cache_write: 0,
            input: tokens.prompt_tokens.0,
            output: tokens.completion_tokens.0,
            cached: cached.0.max(tokens.prompt_cache_hit_tokens.0),
            reasoning: tokens.completion_tokens_details.reasoning_tokens.0,
        }
    }
}

/// Text that may come as a string, as null or as a list of parts.
#[derive(Default)]
pub(super) struct Content(pub(super) String);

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
