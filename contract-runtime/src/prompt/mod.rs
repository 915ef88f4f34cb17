//! What is said to a model: turns, made of parts.

mod arguments;
mod json;

pub use arguments::Arguments;
#[doc(inline)]
pub use contract_model::message::*;
pub(crate) use json::{to_json, to_text};

use serde::{Deserialize, Serialize, Serializer};

/// A conversation to send: earlier turns, text and media. It serializes, so a chat can be stored.
///
/// ```
/// # use contract_runtime::Prompt;
/// let prompt = Prompt::new()
///     .user("Who wrote Middlemarch?")
///     .assistant("George Eliot.")
///     .user("When was she born?");
/// assert_eq!(prompt.turns().len(), 3);
/// ```
///
/// As an argument of a contract, it is sent as the conversation that it is, ahead of the others.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
#[doc(alias = "messages", alias = "chat history", alias = "conversation")]
pub struct Prompt {
    turns: Vec<Turn>,
}

/// As its list of turns, under a name by which a serializer can know one.
impl Serialize for Prompt {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_newtype_struct(Self::SERDE_NAME, &self.turns)
    }
}

impl Prompt {
    const SERDE_NAME: &str = "contract::Prompt";

    /// An empty conversation.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds text or [`Media`] from the user. Several in a row make one turn.
    #[must_use]
    pub fn user(self, part: impl Into<Part>) -> Self {
        self.with(Role::User, part.into())
    }

    /// Adds something that the model said earlier.
    #[must_use]
    pub fn assistant(self, text: impl Into<String>) -> Self {
        self.with(Role::Assistant, Part::Text(text.into()))
    }

    /// The turns so far.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    pub(crate) fn into_turns(self) -> Vec<Turn> {
        self.turns
    }

    /// This conversation and then `next`. Where one side speaks twice, that makes one turn.
    pub(crate) fn followed_by(mut self, next: Self) -> Self {
        if self.turns.is_empty() {
            return next;
        }
        for turn in &next.turns {
            for part in turn.parts() {
                self = self.with(turn.role(), part.clone());
            }
        }
        self
    }

    fn with(mut self, role: Role, part: Part) -> Self {
        match self.turns.last_mut() {
            Some(last) if last.role() == role => last.push(part),
            _ => self.turns.push(Turn::new(role, vec![part])),
        }
        self
    }
}

impl From<String> for Prompt {
    fn from(text: String) -> Self {
        Self::new().user(text)
    }
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        Self::new().user(text)
    }
}

impl From<&String> for Prompt {
    fn from(text: &String) -> Self {
        Self::new().user(text.as_str())
    }
}

impl From<&Prompt> for Prompt {
    fn from(prompt: &Prompt) -> Self {
        prompt.clone()
    }
}

impl FromIterator<Turn> for Prompt {
    fn from_iter<I: IntoIterator<Item = Turn>>(turns: I) -> Self {
        Self { turns: turns.into_iter().collect() }
    }
}
