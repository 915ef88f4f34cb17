use std::borrow::Cow;
use std::fmt;
use std::ops::{Add, AddAssign};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::message::{Part, ToolCall};
use crate::{Adaptation, RateLimits};

/// What a model answered. A string converts into a finished reply of that text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// Text, tool calls and the provider's own blocks, in order.
    pub parts: Vec<Part>,
    /// Why it ended.
    pub stop: Stop,
    /// What it cost.
    pub usage: Usage,
    /// The provider's id for this response.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The model that the provider says it used, which may be a version of the one asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// What had to change in the request before the server took it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adaptations: Vec<Adaptation>,
    /// What the response said of the provider's rate limits.
    #[serde(skip)]
    pub rate_limits: RateLimits,
    #[serde(skip)]
    pub(crate) raw: RawJson,
}

/// JSON documents, one after another. It is no part of what makes two replies equal, so that a
/// replayed reply equals the live one.
#[derive(Clone, Default)]
pub(crate) struct RawJson(pub(crate) Option<Arc<[u8]>>);

impl PartialEq for RawJson {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for RawJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Reply {
    /// A finished reply of these parts.
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts, ..Self::default() }
    }

    /// Sets why it ended.
    #[must_use]
    pub fn with_stop(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }

    /// Sets what it cost.
    #[must_use]
    pub fn with_usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    /// The text parts, joined.
    pub fn text(&self) -> Cow<'_, str> {
        Part::join_text(&self.parts, "")
    }

    /// All that the provider sent, such as log-probabilities and citations: the body, or each event
    /// of a stream. Recordings do not keep it, so a replayed reply has none.
    ///
    /// ```
    /// # use contract_model::Reply;
    /// # let logprobs = serde_json::json!({"content": [{"token": "Yes", "logprob": -0.02}]});
    /// # let body = serde_json::json!({"choices": [{"message": {"content": "Yes"}, "logprobs": logprobs}]});
    /// # let reply = Reply::from_openai(&body).unwrap();
    /// let body = reply.raw().next().unwrap();
    /// assert_eq!(body["choices"][0]["logprobs"]["content"][0]["logprob"], -0.02);
    /// ```
    #[doc(alias = "logprobs", alias = "citations")]
    pub fn raw(&self) -> impl Iterator<Item = Value> {
        let documents = self.raw.0.as_deref().unwrap_or_default();
        serde_json::Deserializer::from_slice(documents).into_iter().map_while(Result::ok)
    }

    /// Its size in tokens, roughly, for where the provider has not counted.
    pub fn estimated_tokens(&self) -> u64 {
        self.parts.iter().map(Part::estimated_tokens).sum()
    }

    /// The tools that it asks to run.
    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self::new(vec![text.into()])
    }
}

impl From<&str> for Reply {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Why a reply ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[doc(alias = "finish reason", alias = "finish_reason", alias = "stop_reason")]
pub enum Stop {
    /// The model finished its answer, or its tool calls.
    #[default]
    Done,
    /// A token limit ended it.
    CutOff {
        /// The limit, if the [`Provider`](super::Provider) chose it because the request had none.
        default_limit: Option<u32>,
    },
    /// The model or a content filter declined, for this reason.
    Refused(String),
    /// The model tried to call a tool, and the server caught a fault in the call. This is what the
    /// server said of it, for the model to read.
    BadToolCall(String),
    /// The provider gave this reason, which is not known to mean that the answer is whole.
    Unknown(String),
}

/// Tokens, as the provider counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// All tokens sent, cached ones included.
    pub input: u64,
    /// All tokens generated, reasoning included.
    pub output: u64,
    /// The part of `input` that was read from the provider's cache.
    pub cached: u64,
    /// The part of `input` that was written to the provider's cache, which may cost more.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_write: u64,
    /// The part of `output` that was reasoning.
    pub reasoning: u64,
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Usage {
    /// So many tokens in and out.
    pub fn new(input: u64, output: u64) -> Self {
        Self { input, output, ..Self::default() }
    }

    /// Input and output together.
    pub fn total(&self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            cached: self.cached.saturating_add(other.cached),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            reasoning: self.reasoning.saturating_add(other.reasoning),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}
