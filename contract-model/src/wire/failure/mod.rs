//! What an error response means. The providers' error bodies overlap enough for one reader.

mod body;
mod cause;

use std::time::Duration;

use body::ErrorBody;
use cause::Cause;

use crate::error::Complaint;
use crate::{ErrorKind, ModelError, Reply, Stop};

impl ModelError {
    /// Classes an HTTP error response as the built-in clients do: a billing 429 is `Quota`, for
    /// example. Add a `Retry-After` header with [`with_retry_after`](Self::with_retry_after).
    ///
    /// The body may quote the request, so its text is only in
    /// [`provider_message`](Self::provider_message).
    pub fn from_response(status: u16, body: impl AsRef<[u8]>) -> Self {
        into_error(status, ErrorBody::read(status, body.as_ref()))
    }
}

/// Reads an error response. Some are really replies: a filtered prompt, and what Groq's model wrote
/// if Groq found fault with it.
pub(crate) fn read_error(status: u16, body: &[u8]) -> Result<Reply, ModelError> {
    let body = ErrorBody::read(status, body);
    let stop = match Cause::of(&body) {
        Cause::BadJson => return Ok(body.failed_generation().into()),
        Cause::BadToolCall => Stop::BadToolCall(body.message),
        Cause::Policy => Stop::Refused(body.message),
        _ => return Err(into_error(status, body)),
    };
    Ok(Reply::default().with_stop(stop))
}

fn into_error(status: u16, body: ErrorBody) -> ModelError {
    use ErrorKind::{Auth, Quota, RateLimited, Refused, Rejected, Transport};
    let mut error = match Cause::of(&body) {
        Cause::PromptTooLong => ModelError::prompt_too_long("the prompt is too long for the model"),
        Cause::OverAllowance => {
            ModelError::new(Rejected, "the request is larger than the whole rate limit")
        }
        Cause::BadRequest => ModelError::new(Rejected, "the server rejected the request"),
        Cause::NoCredit => ModelError::new(Quota, "the account has no credit or quota left"),
        Cause::Throttled => ModelError::new(RateLimited, "the server asks for fewer requests"),
        Cause::BadKey => ModelError::new(Auth, "the server did not accept the credentials"),
        Cause::Policy => ModelError::new(Refused, "the provider's policy blocked the request"),
        Cause::BadJson => ModelError::new(Transport, "the model wrote invalid JSON"),
        Cause::BadToolCall => ModelError::new(Transport, "the model wrote a bad tool call"),
        Cause::ServerFault => ModelError::new(Transport, "the server failed"),
    };
    error.0.status = Some(status);
    error.0.retry_after = body.retry_delay();
    let ErrorBody { message, codes, param, request_id, status, .. } = body;
    error.0.request_id = request_id;
    error.0.complaint = Some(Complaint { message, code: codes.into_iter().next(), param, status });
    error
}

/// A number of seconds, with a fraction or without. One too large to hold is the longest there is.
pub(crate) fn seconds(text: &str) -> Option<Duration> {
    let seconds = text.trim().parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}
