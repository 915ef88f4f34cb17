//! Tools that a model may call.

use crate::model::ToolSpec;
use crate::{BoxFuture, Violations};

/// Something that a model may call. `#[tool]` and `from_fn` implement it for you.
pub trait Tool: Send + Sync {
    /// What the model is told of it.
    fn spec(&self) -> &ToolSpec;

    /// Runs it, once, and gives the text that the model sees.
    ///
    /// `arguments` is strict JSON that fits the spec's parameters.
    fn call<'a>(&'a self, arguments: &'a str) -> BoxFuture<'a, Result<String, ToolError>>;
}

/// Why a [`Tool`] gave no output.
#[derive(Debug)]
#[non_exhaustive]
pub enum ToolError {
    /// It did not run. The model is told what is wrong.
    BadArguments(Violations),
    /// It failed. The model sees this as the result, and the call is not retried.
    Failed(String),
    /// It may or may not have taken effect, for this reason. Unless the tool is idempotent, the
    /// contract ends with [`UnknownOutcome`](crate::ErrorKind::UnknownOutcome), so that the model
    /// cannot issue the call again.
    Unknown(String),
}
