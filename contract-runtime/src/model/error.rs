use std::fmt;
use std::sync::Arc;

use crate::{BoxError, ErrorKind};

/// Why a request got no reply. Its class decides whether the [`Model`](super::Model) sends it again.
///
/// Any error converts into one with `?`, and is then not retried.
#[derive(Clone, Debug)]
pub struct ModelError {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl ModelError {
    /// A failure of this kind. `RateLimited`, `Transport` and `Timeout` are retried.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), source: None }
    }

    /// The kind that the contract's error will have.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn cause(&self) -> Option<&Arc<dyn std::error::Error + Send + Sync>> {
        self.source.as_ref()
    }
}

impl<E: Into<BoxError>> From<E> for ModelError {
    fn from(error: E) -> Self {
        let error: BoxError = error.into();
        Self { kind: ErrorKind::Transport, message: error.to_string(), source: Some(error.into()) }
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
