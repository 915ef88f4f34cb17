//! The fields that we read, of a whole response and of a stream's events.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::wire::json::{Count, ErrorField, Lazy, or_default};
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
    pub(super) output: Option<Vec<&'a RawValue>>,
    pub(super) usage: Option<OpenAiUsage>,
    pub(super) error: ErrorField,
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
    pub(super) phase: Lazy<'a>,
    pub(super) content: Option<&'a RawValue>,
    pub(super) encrypted_content: Lazy<'a>,
    pub(super) call_id: Lazy<'a>,
    pub(super) name: Lazy<'a>,
    pub(super) arguments: Option<&'a RawValue>,
}

/// One of a message's `content`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct OutputPart<'a> {
    #[serde(borrow)]
    pub(super) r#type: Lazy<'a>,
    pub(super) text: Lazy<'a>,
    pub(super) refusal: Lazy<'a>,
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
