use serde::Serialize;

use crate::Prompt;
use crate::prompt::{Arguments, to_json};

/// What one `ask!` sends, or why it could not be written down.
#[derive(Clone)]
pub struct UserInput(pub(crate) Result<Prompt, String>);

impl From<Arguments> for UserInput {
    fn from(arguments: Arguments) -> Self {
        Self(arguments.into_prompt())
    }
}

impl<P: Into<Prompt>> From<P> for UserInput {
    fn from(prompt: P) -> Self {
        Self(Ok(prompt.into()))
    }
}

/// A worked input and its answer.
#[derive(Clone)]
pub struct Example {
    pub(crate) input: UserInput,
    /// As JSON.
    pub(crate) answer: Result<String, String>,
}

impl Example {
    /// The model sees `input` as a user's turn and `answer` as its own.
    pub fn new<T: Serialize + ?Sized>(input: impl Into<UserInput>, answer: &T) -> Self {
        let answer = to_json(answer)
            .map_err(|error| format!("an example's answer does not serialize: {error}"));
        Self { input: input.into(), answer }
    }
}
