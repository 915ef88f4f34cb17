//! The fields that we read, of a whole response and of a stream's events.

use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::wire::json::{Count, ErrorField, Lazy, append, or_default};
use crate::wire::usage::OpenAiUsage;

/// A whole response, which a stream's last event holds too.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Response<'a> {
    #[serde(borrow)]
    pub(super) id: Lazy<'a>,
    pub(super) model: Lazy<'a>,
    pub(super) status: Lazy<'a>,
    #[serde(deserialize_with = "or_default")]
    pub(super) incomplete_details: Incomplete<'a>,
    pub(super) output: Option<Vec<OutputItem<'a>>>,
    pub(super) usage: Option<OpenAiUsage>,
    pub(super) error: ErrorField,
}

/// A response's items as they were written, which only reasoning is needed as.
#[derive(Default, Deserialize)]
pub(super) struct RawOutput<'a> {
    #[serde(borrow)]
    pub(super) output: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Incomplete<'a> {
    #[serde(borrow)]
    pub(super) reason: Lazy<'a>,
}

/// One of a response's `output`. In an item of a type that we do not read, these may hold anything.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct OutputItem<'a> {
    #[serde(borrow)]
    pub(super) r#type: Lazy<'a>,
    pub(super) id: Lazy<'a>,
    pub(super) status: Lazy<'a>,
    pub(super) phase: Lazy<'a>,
    pub(super) content: OutputContent,
    pub(super) encrypted_content: Lazy<'a>,
    pub(super) call_id: Lazy<'a>,
    pub(super) name: Lazy<'a>,
    pub(super) arguments: Option<&'a RawValue>,
}

/// A message's `content`, which is a list of parts or a string.
#[derive(Default)]
pub(super) struct OutputContent {
    pub(super) text: String,
    pub(super) refusal: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OutputPart<'a> {
    #[serde(borrow)]
    r#type: Lazy<'a>,
    text: Option<String>,
    refusal: Lazy<'a>,
}

impl<'de> Deserialize<'de> for OutputContent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for OutputContent {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("content")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self { text: text.to_owned(), ..self })
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_map(fields).map(|_| self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut parts: A) -> Result<Self, A::Error> {
        while let Some(part) = parts.next_element::<OutputPart<'de>>()? {
            match part.r#type.get().as_deref() {
                None | Some("output_text" | "text") => {
                    append(&mut self.text, part.text.unwrap_or_default());
                }
                Some("refusal") => {
                    self.refusal += &part.refusal.get().unwrap_or("the model declined".into());
                }
                Some(_) => {}
            }
        }
        Ok(self)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Event<'a> {
    #[serde(borrow)]
    pub(super) r#type: Lazy<'a>,
    pub(super) output_index: Count,
    pub(super) delta: Lazy<'a>,
    pub(super) item: Option<&'a RawValue>,
    pub(super) response: Option<&'a RawValue>,
    pub(super) error: ErrorField,
}
