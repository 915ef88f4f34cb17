use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::{BoxError, ErrorKind, RateLimits, excerpt};

/// The most characters of a message that an error shows.
pub(crate) const SHOWN: usize = 600;

/// Why a request got no reply. Its class decides whether the [`Model`](super::Model) sends it again.
///
/// Any error converts into one with `?`, and is then not retried.
///
/// A built-in provider's error is safe to log: it shows no key, and none of the user's or the
/// model's text. [`provider_message`](Self::provider_message) has what was left out.
#[derive(Clone)]
pub struct ModelError(pub(super) Box<Details>);

#[derive(Clone)]
pub(super) struct Details {
    pub(super) kind: ErrorKind,
    /// What `Display` shows.
    pub(super) message: String,
    pub(super) complaint: Option<Complaint>,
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

/// What the provider said was wrong.
#[derive(Clone)]
pub(super) struct Complaint {
    /// It may quote the request or the reply.
    pub(super) message: String,
    /// The most specific of the error's codes.
    pub(super) code: Option<String>,
    /// The path to the field at fault, such as `messages[0].role`.
    pub(super) param: Option<String>,
    /// The response's status or, for an error inside a 200, the one that it stands for.
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only a client acts on it"))]
    pub(super) status: u16,
}

impl Complaint {
    /// The first step of `param`: `messages`, of `messages[0].role`.
    pub(super) fn field(&self) -> Option<&str> {
        self.param.as_deref()?.split(['.', '[']).next()
    }
}

impl ModelError {
    /// A failure of this kind. `RateLimited` and `Transport` are retried, and `Timeout` is once.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        use ErrorKind::{RateLimited, Timeout, Transport};
        Self(Box::new(Details {
            kind,
            message: message.into(),
            complaint: None,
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

    /// A `Rejected` error for a prompt that is too long for the model, after which a fallback is tried.
    pub fn prompt_too_long(message: impl Into<String>) -> Self {
        let mut error = Self::new(ErrorKind::Rejected, message);
        error.0.is_prompt_too_long = true;
        error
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

    /// All that the provider said was wrong. It may quote the prompt or the reply, but no key.
    pub fn provider_message(&self) -> Option<&str> {
        Some(&self.0.complaint.as_ref()?.message)
    }

    /// The provider's own code for the error, such as `model_not_found`.
    pub fn code(&self) -> Option<&str> {
        self.0.complaint.as_ref()?.code.as_deref()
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
        if source.is::<InvalidRequest>() {
            error.0.kind = ErrorKind::Config;
        }
        error.0.source = Some(source.into());
        error
    }
}

/// One line of bounded length, whatever the server wrote.
impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, complaint, status, request_id, notes, .. } = &*self.0;
        if let Some(complaint) = complaint {
            if let Some(code) = &complaint.code {
                write!(f, "{code}: ")?;
            }
            // Deeper parts of the path may be keys of the user's.
            if let Some(field) = complaint.field() {
                write!(f, "in `{field}`: ")?;
            }
        }
        f.write_str(&excerpt(message.trim(), SHOWN))?;
        let mut facts = Vec::new();
        facts.extend(status.map(|status| format!("HTTP {status}")));
        facts.extend(request_id.as_ref().map(|id| format!("request {}", excerpt(id, 100))));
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

/// A request cannot be written in a provider's format. As a [`ModelError`], its kind is `Config`.
#[derive(Clone, Debug)]
pub struct InvalidRequest(pub(super) String);

impl fmt::Display for InvalidRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidRequest {}
