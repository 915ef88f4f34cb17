use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::{BoxError, ErrorKind, RateLimits, excerpt};

/// The most characters of a provider's message that an error shows.
const SHOWN: usize = 600;

/// Why a request got no reply. Its class decides whether the [`Model`](super::Model) sends it again.
///
/// Any error converts into one with `?`, and is then not retried.
#[derive(Clone)]
pub struct ModelError(pub(super) Box<Failure>);

#[derive(Clone)]
pub(super) struct Failure {
    pub(super) kind: ErrorKind,
    pub(super) message: String,
    /// Whether the same request may succeed later.
    pub(super) transient: bool,
    pub(super) is_prompt_too_long: bool,
    pub(super) retry_after: Option<Duration>,
    pub(super) rate_limits: RateLimits,
    pub(super) status: Option<u16>,
    pub(super) request_id: Option<String>,
    /// What the transport made of it, such as how often it tried.
    notes: Vec<String>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl ModelError {
    /// A failure of this kind. `RateLimited` and `Transport` are retried, and `Timeout` is once.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        use ErrorKind::{RateLimited, Timeout, Transport};
        Self(Box::new(Failure {
            kind,
            message: message.into(),
            transient: matches!(kind, RateLimited | Transport | Timeout),
            is_prompt_too_long: false,
            retry_after: None,
            rate_limits: RateLimits::default(),
            status: None,
            request_id: None,
            notes: Vec::new(),
            source: None,
        }))
    }

    /// Sets how long the provider asked us to wait.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.0.retry_after = Some(wait);
        self
    }

    /// The kind that the contract's error will have.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the provider rejected the prompt as too long for the model.
    #[doc(alias = "context length")]
    pub fn is_prompt_too_long(&self) -> bool {
        self.0.is_prompt_too_long
    }

    /// The status of the provider's response, if one came. An error inside a stream has 200.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// The provider's id for the request, which its support will ask for.
    pub fn request_id(&self) -> Option<&str> {
        self.0.request_id.as_deref()
    }

    /// How long the provider asked us to wait, or what is left of the gate's pause after a 429.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// The error that `?` converted into this one, to downcast. Its text is in `Display` already.
    pub fn get_ref(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        self.0.source.as_deref()
    }

    pub(crate) fn transport(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Transport, message)
    }

    pub(crate) fn permanent(mut self) -> Self {
        self.0.transient = false;
        self
    }

    pub(crate) fn noting(mut self, note: String) -> Self {
        self.0.notes.push(note);
        self
    }
}

impl<E: Into<BoxError>> From<E> for ModelError {
    fn from(error: E) -> Self {
        let source: BoxError = error.into();
        let mut error = Self::transport(source.to_string()).permanent();
        error.0.source = Some(source.into());
        error
    }
}

/// One line of bounded length, whatever the server wrote.
impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Failure { message, status, request_id, notes, .. } = &*self.0;
        f.write_str(&excerpt(message.trim(), SHOWN))?;
        let status = status.map(|status| format!("HTTP {status}"));
        let request = request_id.as_ref().map(|id| format!("request {}", excerpt(id, 100)));
        let facts: Vec<_> = status.into_iter().chain(request).collect();
        if !facts.is_empty() {
            write!(f, " ({})", facts.join(", "))?;
        }
        notes.iter().try_for_each(|note| write!(f, "; {note}"))
    }
}

impl fmt::Debug for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.kind())
    }
}

/// A model's name or settings cannot work.
#[derive(Clone, Debug)]
pub struct InvalidModel(pub(super) String);

impl fmt::Display for InvalidModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidModel {}
