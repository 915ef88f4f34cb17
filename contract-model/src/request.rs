use std::sync::Arc;
use std::time::Duration;

use contract_reader::Input;
use serde::{Deserialize, Serialize, Serializer};

use crate::Shape;
use crate::message::{Part, Turn, estimated_tokens};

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

impl Input for Request {
    fn texts(&self) -> Vec<&str> {
        let parts = self.turns.iter().flat_map(Turn::parts);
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
}

/// A tool as it is declared to a model, and the rules for running it. Cheap to clone.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolSpec {
    /// 1 to 64 letters, digits, `_` or `-`, which every provider accepts.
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
