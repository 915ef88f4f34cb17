//! What the model sees of a tool's result.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::ToolError;
use crate::Media;
use crate::prompt::{ToolCall, ToolResult, to_text};

/// What a [`Tool`](super::Tool) gave: text, and any images or documents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolOutput {
    /// The text.
    pub text: String,
    /// What the model is sent as media, in order.
    pub media: Vec<Media>,
}

impl ToolOutput {
    /// This text, and no media.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), media: Vec::new() }
    }

    /// Adds an image or a document.
    #[must_use]
    pub fn with_media(mut self, media: Media) -> Self {
        self.media.push(media);
        self
    }

    /// A function's result: a string as it is, [`Media`] as media, anything else as JSON.
    pub(crate) fn of(result: Result<impl Serialize, impl Display>) -> Result<Self, ToolError> {
        // The alternate form gives the whole chain of an anyhow error.
        let value = result.map_err(|error| ToolError::Failed(format!("{error:#}")))?;
        let mut media = Vec::new();
        Ok(match to_text(&value, &mut media) {
            Ok(text) => Self { text, media },
            // Not an error for the model, which might take one as a reason to run the tool again.
            Err(error) => {
                Self::new(format!("The tool ran, but its result cannot be shown: {error}"))
            }
        })
    }
}

/// How a call ended, as the model is told and as a recording keeps it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ToolOutcome {
    pub(crate) content: String,
    pub(crate) is_error: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) media: Vec<Media>,
}

impl ToolOutcome {
    pub(crate) fn success(ToolOutput { text, media }: ToolOutput) -> Self {
        Self { content: text, is_error: false, media }
    }

    pub(crate) fn error(content: impl Into<String>) -> Self {
        Self { content: content.into(), is_error: true, media: Vec::new() }
    }

    pub(crate) fn into_result(self, call: &ToolCall) -> ToolResult {
        let mut result = ToolResult::new(call, self.content);
        result.is_error = self.is_error;
        result.media = self.media;
        result
    }
}
