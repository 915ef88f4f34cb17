//! The fields that we read. A whole reply has the form of one chunk of a stream.

use std::fmt;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::wire::json::{Count, ErrorField, Lazy, or_default};
use crate::wire::usage::OpenAiUsage;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Chunk<'a> {
    #[serde(borrow)]
    pub(super) id: Lazy<'a>,
    pub(super) model: Lazy<'a>,
    pub(super) system_fingerprint: Lazy<'a>,
    #[serde(deserialize_with = "or_default")]
    pub(super) choices: Vec<Completion<'a>>,
    pub(super) usage: Option<OpenAiUsage>,
    pub(super) error: ErrorField,
    #[serde(deserialize_with = "or_default")]
    pub(super) x_groq: Groq,
}

#[derive(Default, Deserialize)]
pub(super) struct Groq {
    pub(super) usage: Option<OpenAiUsage>,
    #[serde(default)]
    pub(super) error: ErrorField,
}

#[derive(Deserialize)]
pub(super) struct Completion<'a> {
    #[serde(default)]
    pub(super) index: Count,
    #[serde(borrow)]
    pub(super) message: Option<Message<'a>>,
    #[serde(borrow)]
    pub(super) delta: Option<Message<'a>>,
    #[serde(default)]
    pub(super) finish_reason: Lazy<'a>,
    /// The reason as `OpenRouter` had it from the provider.
    #[serde(default)]
    pub(super) native_finish_reason: Lazy<'a>,
    #[serde(default)]
    pub(super) error: ErrorField,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message<'a> {
    pub(super) content: Content,
    pub(super) refusal: Content,
    pub(super) reasoning_content: Content,
    pub(super) reasoning: Content,
    pub(super) reasoning_details: Option<Vec<Map<String, Value>>>,
    pub(super) extra_content: Option<Value>,
    #[serde(borrow)]
    pub(super) tool_calls: Option<Vec<Fragment<'a>>>,
}

/// A tool call, or a piece of one.
#[derive(Deserialize)]
pub(super) struct Fragment<'a> {
    pub(super) index: Option<u64>,
    pub(super) id: Option<String>,
    /// Gemini's signature.
    pub(super) extra_content: Option<Value>,
    #[serde(borrow, default, deserialize_with = "or_default")]
    pub(super) function: Function<'a>,
}

#[derive(Default, Deserialize)]
pub(super) struct Function<'a> {
    pub(super) name: Option<String>,
    #[serde(borrow)]
    pub(super) arguments: Option<&'a RawValue>,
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
