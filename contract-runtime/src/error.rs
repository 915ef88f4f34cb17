use std::fmt;

use crate::model::InvalidModel;
use crate::report::{Failure, Log};
use crate::{BoxError, ErrorKind, Report, Violation, Violations};

/// A contract's result. Any other `Result` whose error converts from [`Error`] works too.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a contract gave no value.
///
/// `Display` and `Debug` give the kind, the cause, and each violation's place and rule. Prompts and
/// replies are only in the [`report`](Self::report).
pub struct Error(Box<(Failure, Report)>);

impl Error {
    /// Wraps an error of your own, for a body or an `act` that returns this crate's [`Result`].
    pub fn other(error: impl Into<BoxError>) -> Self {
        let error: BoxError = error.into();
        let failure = Failure::new(ErrorKind::Other, error.to_string());
        Self::outside_call(Failure { source: Some(error.into()), ..failure })
    }

    /// The class of failure.
    pub fn kind(&self) -> ErrorKind {
        self.failure().kind
    }

    /// What was wrong with the last answer, or with the arguments.
    pub fn violations(&self) -> &Violations {
        &self.failure().violations
    }

    /// All that happened up to the failure, with the tokens spent and the last answer.
    pub fn report(&self) -> &Report {
        &self.0.1
    }

    /// Notes the failure in the call's report, and takes a copy of that.
    pub(crate) fn new(failure: Failure, log: &Log) -> Self {
        log.write(|report| report.failure = Some(failure.clone()));
        Self(Box::new((failure, log.snapshot())))
    }

    pub(crate) fn outside_call(failure: Failure) -> Self {
        Self(Box::new((failure, Report::default())))
    }

    pub(crate) fn failure(&self) -> &Failure {
        &self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.report().name {
            "" => self.failure().fmt(f),
            name => write!(f, "{name}: {}", self.failure()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{:?}] {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&**self.failure().source.as_ref()?)
    }
}

impl From<InvalidModel> for Error {
    fn from(error: InvalidModel) -> Self {
        Self::outside_call(Failure::config(error))
    }
}

/// In a check, `?` on a failed contract aborts: the judge's failure is not the model's fault.
impl From<Error> for Violation {
    fn from(error: Error) -> Self {
        Self::abort(error)
    }
}
