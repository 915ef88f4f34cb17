use std::sync::Arc;
use std::time::Duration;

use crate::Shape;
use crate::prompt::{Part, Turn, estimated_tokens};

/// What a model is asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The system turn: the instruction and the answer's notation. It may be empty.
    pub system: Arc<str>,
    /// The conversation. It ends on a user turn.
    pub turns: Vec<Turn>,
    /// What the reply must be, for native structured output. `None` leaves the reply free.
    pub shape: Option<Shape>,
    /// The tools that the model knows of.
    pub tools: Vec<ToolSpec>,
    /// The tools stay declared, but the model must not call them.
    pub forbid_calls: bool,
    /// Sent only if set.
    pub temperature: Option<f64>,
    /// Sent only if set.
    pub seed: Option<u64>,
    /// The most tokens that the reply may take. Sent only if set, or if the provider requires it.
    pub max_tokens: Option<u32>,
}

impl Request {
    pub(crate) fn estimated_tokens(&self) -> u64 {
        let parts = self.turns.iter().flat_map(Turn::parts).map(Part::estimated_tokens);
        let tools = self.tools.iter().flat_map(|it| [&it.description, it.parameters.notation()]);
        parts.chain(tools.chain([&*self.system]).map(estimated_tokens)).sum()
    }
}

/// A tool as it is declared to a model, and the rules for running it. Cheap to clone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolSpec {
    /// 1 to 64 letters, digits, `_` or `-`, which every provider accepts.
    pub name: Arc<str>,
    /// What it does, and when to use it.
    pub description: Arc<str>,
    /// Its arguments, as an object.
    pub parameters: Shape,
    /// Running it twice does no more than running it once.
    pub idempotent: bool,
    /// How long one call may take, in place of the contract's `tool_timeout`.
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
