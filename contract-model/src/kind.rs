use std::fmt;

use serde::Serialize;

/// Why a contract failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// No answer passed, and no remedy is left.
    Exhausted,
    /// The reply was cut off by a token limit.
    Truncated,
    /// The model, or the provider's content filter, declined to answer.
    Refused,
    /// The arguments failed `pre`.
    Precondition,
    /// A check gave up with [`Violation::abort`](contract_reader::Violation::abort).
    Aborted,
    /// The provider kept asking us to slow down, or asked for too long a wait.
    RateLimited,
    /// The provider could not be reached, or kept failing.
    Transport,
    /// The provider did not accept the key.
    Auth,
    /// The account is out of credit or quota.
    Quota,
    /// The provider will not take this request: it is too long for the model, for example.
    Rejected,
    /// A request or the whole `ask!` took too long, or a [`Budget`](crate::Budget)'s time is up.
    Timeout,
    /// A [`Budget`](crate::Budget), the `token_budget` or the rounds of tool calls ran out.
    Budget,
    /// A tool call started and did not finish, so it may or may not have taken effect.
    UnknownOutcome,
    /// A recording lacks the request, or cannot be read or written.
    Recording,
    /// An option, schema or model cannot work as given.
    Config,
    /// An error of your own, wrapped by `Error::other` or, in a report,
    /// returned by the function.
    Other,
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exhausted => "no valid answer",
            Self::Truncated => "reply cut off",
            Self::Refused => "refused",
            Self::Precondition => "precondition failed",
            Self::Aborted => "check aborted",
            Self::RateLimited => "rate limited",
            Self::Transport => "transport failed",
            Self::Auth => "not authorised",
            Self::Quota => "out of quota",
            Self::Rejected => "request rejected",
            Self::Timeout => "timed out",
            Self::Budget => "budget spent",
            Self::UnknownOutcome => "unknown outcome",
            Self::Recording => "recording failed",
            Self::Config => "bad configuration",
            Self::Other => "failed",
        })
    }
}
