//! What rmcp's errors say about whether a request ran.
//!
//! The reasons are in our own words, because rmcp's quote URLs and the bodies of HTTP errors, and
//! either may hold a token.

use std::error::Error;
use std::io;
use std::time::Duration;

use rmcp::ServiceError;
use rmcp::model::{ErrorCode, ErrorData};
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

/// What rmcp makes up, in the server's name, when it cannot resume a broken response stream.
const RESUMPTION_FAILED: &str = "Session expired (HTTP 404)";
/// How a gateway built on the TypeScript SDK says that the server behind it did not answer.
const GATEWAY_TIMEOUT: ErrorCode = ErrorCode(-32001);

/// Why a request has no result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RequestError {
    /// It never left, so sending it again is safe.
    #[error("{0}")]
    Unsent(String),
    /// It cannot work, or the server turned it away: sending it again is of no use.
    #[error("{0}")]
    Refused(String),
    /// The server answered with a JSON-RPC error.
    #[error("the server answered with error {}", .0.code.0)]
    Answered(ErrorData),
    /// It may have run, and the connection is no longer usable.
    #[error("{0}")]
    Broken(String),
    /// It may have run, though the connection still works.
    #[error("{0}")]
    Unanswered(String),
    /// The server stopped before the end, and said so.
    #[error("{0}")]
    Unfinished(String),
    /// The server speaks these revisions of the protocol, and we speak none of them.
    #[error("the server speaks only the MCP revisions {0:?}")]
    Incompatible(Vec<String>),
}

impl RequestError {
    /// The same fault, met while connecting, when the request itself has not left yet.
    pub(crate) fn before_sending(self) -> Self {
        match self {
            Self::Unsent(reason) | Self::Broken(reason) | Self::Unanswered(reason) => {
                Self::Unsent(reason)
            }
            _ => Self::Refused(self.to_string()),
        }
    }

    /// Whether the server read the request and said no.
    pub(crate) fn is_rejection(&self) -> bool {
        matches!(self, Self::Answered(_) | Self::Incompatible(_))
    }

    fn closed() -> Self {
        Self::Broken("the connection closed before the server answered".into())
    }

    pub(crate) fn unreadable() -> Self {
        Self::Unanswered("the server's answer is malformed or too large".into())
    }
}

pub(crate) async fn in_time<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, impl Into<RequestError>>>,
) -> Result<T, RequestError> {
    match tokio::time::timeout(limit, work).await {
        Ok(result) => result.map_err(Into::into),
        Err(_) => Err(RequestError::Unanswered(format!("the server did not answer in {limit:?}"))),
    }
}

impl From<ServiceError> for RequestError {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::McpError(error) if error.message == RESUMPTION_FAILED => Self::closed(),
            ServiceError::McpError(error) if error.code == GATEWAY_TIMEOUT => {
                Self::Unanswered("the server timed out".into())
            }
            ServiceError::McpError(error) => Self::Answered(error),
            ServiceError::TransportSend(error) => error.into(),
            ServiceError::TransportClosed => Self::closed(),
            ServiceError::Cancelled { .. } => Self::Unanswered("the call was cancelled".into()),
            ServiceError::ListPaginationExceeded { .. } => {
                Self::Refused("its list has no last page".into())
            }
            _ => Self::unreadable(),
        }
    }
}

impl From<ClientInitializeError> for RequestError {
    fn from(error: ClientInitializeError) -> Self {
        match error {
            ClientInitializeError::JsonRpcError(error) => Self::Answered(error),
            ClientInitializeError::NoCompatibleProtocolVersion { server_supported, .. } => {
                Self::Incompatible(server_supported.iter().map(ToString::to_string).collect())
            }
            ClientInitializeError::TransportError { error, .. } => error.into(),
            ClientInitializeError::ConnectionClosed(_) => Self::closed(),
            _ => Self::unreadable(),
        }
    }
}

impl From<DynamicTransportError> for RequestError {
    fn from(DynamicTransportError { error, .. }: DynamicTransportError) -> Self {
        match error.downcast::<StreamableHttpError<reqwest::Error>>() {
            Ok(error) => from_http(*error),
            // A message is one line, and a line whose write failed has no end.
            Err(error) => match error.downcast_ref().map(io::Error::kind) {
                Some(io::ErrorKind::BrokenPipe) => Self::Unsent("the server has exited".into()),
                _ => Self::closed(),
            },
        }
    }
}

fn from_http(error: StreamableHttpError<reqwest::Error>) -> RequestError {
    let status = match error {
        StreamableHttpError::Client(error) => {
            let never_connected = error.is_connect();
            let reason = root_cause(&error.without_url());
            return if never_connected {
                RequestError::Unsent(reason)
            } else {
                RequestError::Broken(reason)
            };
        }
        StreamableHttpError::AuthRequired(_) => Some(401),
        StreamableHttpError::InsufficientScope(_) => Some(403),
        StreamableHttpError::SessionExpired => Some(404),
        StreamableHttpError::HttpStatus(error) => Some(error.status),
        // rmcp gives the other statuses only as text.
        StreamableHttpError::UnexpectedServerResponse(text) => {
            text.strip_prefix("HTTP ").and_then(|rest| rest.get(..3)?.parse().ok())
        }
        StreamableHttpError::UnexpectedContentType(_)
        | StreamableHttpError::ResponseBodyTooLarge { .. } => None,
        _ => return RequestError::closed(),
    };
    let Some(status) = status else { return RequestError::unreadable() };
    let reason = format!("the server answered with HTTP status {status}");
    match status {
        401 | 403 => RequestError::Refused(reason),
        _ => RequestError::Broken(reason),
    }
}

fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
