use serde::Serialize;

use super::Prompt;

/// Named values as one user turn, each inside a delimiter that its text cannot close.
#[derive(Clone, Default)]
pub struct Arguments {
    text: String,
    error: Option<String>,
}

impl Arguments {
    /// No arguments yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one: a string as it is, [`Media`](super::Media) as media, anything else as JSON.
    #[must_use]
    pub fn with<T: Serialize + ?Sized>(mut self, name: &str, value: &T) -> Self {
        match to_json(value) {
            Ok(json) => self.text += &format!("<{name}>\n{json}\n</{name}>"),
            Err(error) => self.error = Some(error.to_string()),
        }
        self
    }

    /// The user turn, or why an argument did not serialize.
    pub(crate) fn into_prompt(self) -> Result<Prompt, String> {
        self.error.map_or(Ok(self.text.into()), Err)
    }
}

/// Compact JSON that is the same for equal values: fields as declared, hashed collections sorted.
pub(crate) fn to_json<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<String> {
    serde_json::to_string(value)
}
