use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Media, MediaSource};

/// Who speaks in a [`Turn`]. The instruction is not a turn, so no text can pose as it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// The caller: arguments, remedies and the results of tools.
    User,
    /// The model.
    Assistant,
}

impl Role {
    /// `user` or `assistant`, as most APIs spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

/// One side's turn in a conversation. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "message")]
pub struct Turn {
    role: Role,
    parts: Arc<Vec<Part>>,
}

impl Turn {
    /// A turn of these parts.
    pub fn new(role: Role, parts: Vec<Part>) -> Self {
        Self { role, parts: Arc::new(parts) }
    }

    /// Who speaks.
    pub fn role(&self) -> Role {
        self.role
    }

    /// What is said, in order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The text parts, with a line break between them.
    pub fn text(&self) -> Cow<'_, str> {
        Part::join_text(&self.parts, "\n")
    }

    /// Adds a part at the end.
    pub fn push(&mut self, part: Part) {
        Arc::make_mut(&mut self.parts).push(part);
    }
}

/// One piece of a [`Turn`] or a [`Reply`](crate::Reply).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Text.
    Text(String),
    /// An image or a PDF.
    Media(Media),
    /// The model asks for a tool to be run.
    ToolCall(ToolCall),
    /// What a tool gave.
    ToolResult(ToolResult),
    /// Something that a provider wants back untouched, such as signed reasoning.
    Opaque(Opaque),
}

impl Part {
    pub(crate) fn join_text<'a>(parts: &'a [Self], separator: &str) -> Cow<'a, str> {
        let mut texts = parts.iter().filter_map(|part| match part {
            Self::Text(text) => Some(text.as_str()),
            _ => None,
        });
        let first = Cow::Borrowed(texts.next().unwrap_or_default());
        texts.fold(first, |all, text| Cow::Owned(all.into_owned() + separator + text))
    }

    pub(crate) fn estimated_tokens(&self) -> u64 {
        match self {
            Self::Text(text) => estimated_tokens(text),
            Self::Media(media) => media_tokens(media),
            Self::ToolCall(call) => estimated_tokens(&call.arguments),
            Self::ToolResult(result) => {
                estimated_tokens(&result.content)
                    + result.media.iter().map(media_tokens).sum::<u64>()
            }
            Self::Opaque(_) => 0,
        }
    }
}

/// For where no provider has counted.
pub(crate) fn estimated_tokens(text: &str) -> u64 {
    text.len().div_ceil(4) as u64
}

/// A text file counts by its length, and anything else as a typical image does.
fn media_tokens(media: &Media) -> u64 {
    match media.source() {
        MediaSource::Base64(data) if media.media_type().starts_with("text/") => {
            estimated_tokens(data) * 3 / 4
        }
        _ => 1000,
    }
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Part {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Media> for Part {
    fn from(media: Media) -> Self {
        Self::Media(media)
    }
}

/// The model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "function call")]
pub struct ToolCall {
    /// What pairs the call with its result. If a provider leaves it empty, the loop fills it in.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments as the model wrote them, which may not be valid JSON.
    pub arguments: String,
}

impl ToolCall {
    /// A call of the tool `name`.
    pub fn new(
        id: impl Into<String>,
        name: impl Into<String>,
        arguments: impl Into<String>,
    ) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into() }
    }
}

/// The outcome of a [`ToolCall`], as the model sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolResult {
    /// The call's id.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The tool's output, or its error.
    pub content: String,
    /// Whether `content` is an error.
    pub is_error: bool,
    /// The images and documents that the tool gave.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub media: Vec<Media>,
}

impl ToolResult {
    /// `content` as the output of `call`.
    pub fn new(call: &ToolCall, content: impl Into<String>) -> Self {
        let (id, name) = (call.id.clone(), call.name.clone());
        Self { id, name, content: content.into(), is_error: false, media: Vec::new() }
    }
}

/// A provider's own block. It goes back to that provider, and to no other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opaque {
    /// Whose it is.
    pub provider: String,
    /// The block, as it came.
    pub block: serde_json::Value,
}
