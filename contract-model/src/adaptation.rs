use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Effort;

/// A change to a request that a server would not take as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Adaptation {
    /// No native schema was sent, so the prompt alone described the answer.
    NoSchema,
    /// The instruction went at the start of the first user turn.
    NoSystemTurn,
    /// The answer came in one piece.
    NoStream,
    /// The model's earlier reasoning and its signatures were not sent back.
    NoEarlierReasoning,
    /// This optional field, such as `temperature`, was left out.
    Without(String),
    /// The token limit went as `max_tokens` in place of `max_completion_tokens`, or the reverse.
    OtherLimitName,
    /// The token limit was lowered to this.
    TokenLimit(u32),
    /// This effort was sent, as the nearest that the model has.
    NearestEffort(Effort),
    /// The effort went as a number of tokens to think for.
    ThinkingBudget,
    /// No effort was sent, so the model thought as it does by default.
    NoEffort,
    /// The request went to the Responses API.
    ResponsesApi,
    /// The request went to the Chat Completions API.
    ChatCompletionsApi,
}

impl fmt::Display for Adaptation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSchema => f.write_str("without the native schema"),
            Self::NoSystemTurn => f.write_str("with the instruction in a user turn"),
            Self::NoStream => f.write_str("without streaming"),
            Self::NoEarlierReasoning => f.write_str("without the earlier reasoning"),
            Self::Without(field) => write!(f, "without `{field}`"),
            Self::OtherLimitName => f.write_str("with the token limit under its other name"),
            Self::TokenLimit(limit) => write!(f, "with a limit of {limit} tokens"),
            Self::NearestEffort(effort) => write!(f, "with the effort `{}`", effort.as_str()),
            Self::ThinkingBudget => f.write_str("with the effort as a budget of tokens"),
            Self::NoEffort => f.write_str("without the effort"),
            Self::ResponsesApi => f.write_str("through the Responses API"),
            Self::ChatCompletionsApi => f.write_str("through the Chat Completions API"),
        }
    }
}
