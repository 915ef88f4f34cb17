use std::sync::Arc;
use std::time::Duration;

use contract_reader::Input;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::Shape;
use crate::message::{Part, Turn, estimated_tokens};
use crate::wire::Api;

/// What a model is asked.
///
/// Recordings know a request by its JSON, so a field that is not set must stay out of that.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// The system turn: the instruction and the answer's notation. It may be empty.
    pub system: Arc<str>,
    /// The conversation. It ends on a user turn.
    pub turns: Vec<Turn>,
    /// What the reply must be, for native structured output. `None` leaves the reply free.
    // Its notation is already in the system turn, or in the remedy.
    #[serde(skip)]
    pub shape: Option<Shape>,
    /// The tools that the model knows of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ToolSpec>,
    /// The tools stay declared, but the model must not call them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forbid_calls: bool,
    /// Sent only if set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// Sent only if set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The most tokens that the reply may take. Sent only if set, or if the provider requires it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u32>,
    /// How hard the model is to think. If it is not set, the model does as it does by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
}

/// Every sampling option. It is exhaustive so that the runtime, which fills it in, does not compile
/// until it offers a new one.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    pub max_tokens: Option<u32>,
    pub effort: Option<Effort>,
}

#[doc(hidden)]
impl From<Sampling> for Request {
    fn from(Sampling { temperature, seed, max_tokens, effort }: Sampling) -> Self {
        Self {
            system: Arc::default(),
            turns: Vec::new(),
            shape: None,
            tools: Vec::new(),
            forbid_calls: false,
            temperature,
            seed,
            max_tokens,
            effort,
        }
    }
}

/// How hard a model thinks before it answers. A model that lacks a level gets its nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[doc(alias = "reasoning_effort", alias = "thinking")]
pub enum Effort {
    /// No reasoning, or as little as the model allows.
    None,
    /// A little.
    Low,
    /// A moderate amount.
    Medium,
    /// A lot.
    High,
    /// More than `High`.
    XHigh,
    /// As much as the model can.
    Max,
}

impl Effort {
    /// Its name in lower case, such as `low` or `xhigh`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::XHigh => "xhigh",
            Self::Max => "max",
        }
    }
}

impl Input for Request {
    fn texts(&self) -> Vec<&str> {
        // What the model wrote beside a call is not input. It is often its reasoning, marks and all.
        let has_call = |turn: &Turn| turn.parts().iter().any(|it| matches!(it, Part::ToolCall(_)));
        let parts = self.turns.iter().filter(|turn| !has_call(turn)).flat_map(Turn::parts);
        let texts = parts.filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            Part::ToolResult(result) => Some(result.content.as_str()),
            _ => None,
        });
        std::iter::once(&*self.system).chain(texts).collect()
    }
}

impl Request {
    /// Its size in tokens, roughly, for where no provider has counted.
    pub fn estimated_tokens(&self) -> u64 {
        let parts = self.turns.iter().flat_map(Turn::parts).map(Part::estimated_tokens);
        let tools = self.tools.iter().flat_map(|it| [&it.description, it.parameters.notation()]);
        parts.chain(tools.chain([&*self.system]).map(estimated_tokens)).sum()
    }

    /// The sampling options that are set, and that `api` takes as one plain field, each under its
    /// name there. A format sends whatever this gives, and a server may refuse any of it.
    pub(crate) fn plain_options(&self, api: Api) -> impl Iterator<Item = (&'static str, Value)> {
        // Every field is named, so that a new one does not compile until it is spelt here. The
        // limit and the effort are not plain: each format has its own rules for them.
        let Self {
            system: _,
            turns: _,
            shape: _,
            tools: _,
            forbid_calls: _,
            max_tokens: _,
            effort: _,
            temperature,
            seed,
        } = self;
        let temperature = temperature.map(|value| ("temperature", value.into()));
        // It must fit a signed integer, of 64 bits or of 32.
        let seed = seed.and_then(|seed| match api {
            Api::Chat => Some(("seed", (seed % (1 << 63)).into())),
            Api::Gemini => Some(("seed", (seed % (1 << 31)).into())),
            Api::Responses | Api::Anthropic => None,
        });
        [temperature, seed].into_iter().flatten()
    }
}

/// A tool as it is declared to a model, and the rules for running it. Cheap to clone.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolSpec {
    /// One that [`is_valid_name`](Self::is_valid_name) accepts.
    pub name: Arc<str>,
    /// What it does, and when to use it.
    pub description: Arc<str>,
    /// Its arguments, as an object.
    #[serde(serialize_with = "as_notation")]
    pub parameters: Shape,
    /// Running it twice does no more than running it once.
    #[serde(skip)]
    pub idempotent: bool,
    /// How long one call may take, in place of the contract's `tool_timeout`.
    #[serde(skip)]
    pub timeout: Option<Duration>,
}

impl ToolSpec {
    /// The most characters in a name.
    pub const MAX_NAME_LEN: usize = 64;

    /// Whether every provider accepts `name` for a tool: 1 to 64 ASCII letters, digits, `_` or `-`.
    pub fn is_valid_name(name: &str) -> bool {
        let is_allowed = |c: u8| c.is_ascii_alphanumeric() || c == b'_' || c == b'-';
        (1..=Self::MAX_NAME_LEN).contains(&name.len()) && name.bytes().all(is_allowed)
    }

    /// A tool that is not idempotent and has the contract's timeout.
    pub fn new(
        name: impl Into<Arc<str>>,
        description: impl Into<Arc<str>>,
        parameters: Shape,
    ) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            parameters,
            idempotent: false,
            timeout: None,
        }
    }
}

fn as_notation<S: Serializer>(shape: &Shape, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(shape.notation())
}
