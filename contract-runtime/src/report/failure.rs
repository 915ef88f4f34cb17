use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::model::ModelError;
use crate::{ErrorKind, Violation, Violations, excerpt};

/// Why a contract, or one `ask!` in it, gave no value.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// The class of failure.
    pub kind: ErrorKind,
    /// The cause, in a sentence.
    pub reason: String,
    /// More of the cause. It may quote a prompt or a reply, so `Display` and `Debug` leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What was wrong with the last answer, or with the arguments.
    pub violations: Violations,
    #[serde(skip)]
    pub(crate) source: Option<Arc<dyn std::error::Error + Send + Sync>>,
    #[serde(skip)]
    pub(crate) model: Option<ModelError>,
}

impl Failure {
    pub(crate) fn new(kind: ErrorKind, reason: impl Into<String>) -> Self {
        Self {
            kind,
            reason: reason.into(),
            detail: None,
            violations: Violations::new(),
            source: None,
            model: None,
        }
    }

    pub(crate) fn config(reason: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Config, reason.to_string())
    }

    pub(crate) fn with(self, violations: Violations) -> Self {
        Self { violations, ..self }
    }

    pub(crate) fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    /// The end of the call, if a check asked for it.
    pub(crate) fn if_aborted(violations: &[Violation]) -> Result<(), Self> {
        let aborted = violations.iter().find_map(|v| Some((v.check(), v.abort_cause()?)));
        let Some((check, cause)) = aborted else { return Ok(()) };
        let reason = format!("`{}` could not run: {cause}", excerpt(check.unwrap_or_default(), 60));
        Err(Self { source: Some(cause.clone()), ..Self::new(ErrorKind::Aborted, reason) })
    }

    /// Whether the model was reached, and gave nothing that could be accepted.
    pub(crate) fn is_no_valid_answer(&self) -> bool {
        matches!(self.kind, ErrorKind::Exhausted | ErrorKind::Truncated | ErrorKind::Refused)
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        let failure = Self::new(error.kind(), error.to_string());
        Self { model: Some(error), ..failure }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.reason)?;
        if self.violations.is_empty() { Ok(()) } else { write!(f, "\n{}", self.violations) }
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
