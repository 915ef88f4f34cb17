use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, LazyLock};

use crate::model::{InvalidModel, ModelError};
use crate::report::{Failure, Log};
use crate::{BoxError, ErrorKind, Report, Violation, Violations};

/// A contract's result. Any other `Result` whose error converts from [`Error`] works too.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a contract gave no value.
///
/// `Display` and `Debug` give the kind, the cause, and each violation's place and rule. They hold no
/// text of a prompt or a reply, and so are safe to log. That is in the [`report`](Self::report) and
/// the [`detail`](Self::detail).
pub struct Error(Box<Inner>);

struct Inner {
    contract: Cow<'static, str>,
    failure: Failure,
    /// Lazy, or a body that makes up for many failed `ask!`s would copy its report for each.
    report: LazyLock<Report, Box<dyn FnOnce() -> Report + Send>>,
}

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

    /// What `Display` leaves out of the cause because it may quote a prompt or a reply: the words of
    /// a refusal, or where a request differs from a recording's.
    pub fn detail(&self) -> Option<&str> {
        self.failure().detail.as_deref()
    }

    /// Why the model gave no reply, if that is what failed: the provider's status, request id and
    /// the wait that it asked for.
    pub fn model_error(&self) -> Option<&ModelError> {
        self.failure().model.as_ref()
    }

    /// All that happened up to the failure, with the tokens spent and the last answer.
    pub fn report(&self) -> &Report {
        &self.0.report
    }

    /// Notes the failure in the call's report.
    pub(crate) fn new(failure: Failure, log: &Arc<Log>) -> Self {
        let contract = log.write(|report| {
            // The source may be another error of this call, which holds the log in its turn.
            report.failure = Some(Failure { source: None, model: None, ..failure.clone() });
            report.name.clone()
        });
        let report = LazyLock::new(Box::new(log.deferred_snapshot()) as _);
        Self(Box::new(Inner { contract, failure, report }))
    }

    pub(crate) fn outside_call(failure: Failure) -> Self {
        let report = LazyLock::new(Box::new(Report::default) as _);
        Self(Box::new(Inner { contract: "".into(), failure, report }))
    }

    pub(crate) fn failure(&self) -> &Failure {
        &self.0.failure
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0.contract {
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
        match self.model_error() {
            // `Display` has the client's own error.
            Some(error) => error.get_ref()?.source(),
            None => Some(&**self.failure().source.as_ref()?),
        }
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
