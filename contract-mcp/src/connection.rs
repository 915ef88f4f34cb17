//! One connection to a server, in whichever revision of the protocol the server speaks.
//!
//! Up to 2025-11-25 a client opens a session with `initialize`. From 2026-07-28 there are no
//! sessions, and it asks `server/discover`. A server may know either or both.

use std::time::Duration;

use rmcp::model::{
    ClientCapabilities, ClientConfig, ClientRequest, ErrorCode, Implementation, PingRequest,
    ProtocolVersion, Tool,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::IntoTransport;
use rmcp::{Peer, RoleClient, ServiceError};
use tokio::time::timeout;

use crate::endpoint::{Endpoint, Http, Program};
use crate::request_error::{RequestError, in_time};
use crate::timing::Timing;

/// How long a call is held up by a server that does not answer a ping.
const PING_TIMEOUT: Duration = Duration::from_secs(2);

type Service = RunningService<RoleClient, ClientConfig>;

/// Dropping it closes the connection, and ends a child process.
pub(crate) struct Connection {
    service: Service,
    link: Link,
    pub(crate) tools: Vec<Tool>,
}

/// What joins one request to the next.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Process,
    HttpSession,
    Stateless,
}

impl Connection {
    pub(crate) async fn open(endpoint: &Endpoint, timing: Timing) -> Result<Self, RequestError> {
        let (service, link) = match endpoint {
            Endpoint::Program(program) => (open_program(program).await?, Link::Process),
            Endpoint::Http(http) => open_http(http, timing).await?,
        };
        // Each connection needs the list, which tells rmcp the arguments that go in headers too.
        let tools = service.list_all_tools().await?;
        Ok(Self { service, link, tools })
    }

    pub(crate) fn peer(&self) -> &Peer<RoleClient> {
        self.service.peer()
    }

    /// A child's exit closes its pipe, but an HTTP server forgets a session without a word. Asking
    /// first keeps that from being found out by a call, whose outcome would then be in doubt.
    pub(crate) async fn is_alive(&self, timing: Timing) -> bool {
        if self.link != Link::HttpSession {
            return !self.service.is_transport_closed();
        }
        let ping = self.service.send_request(ClientRequest::PingRequest(PingRequest::default()));
        match timeout(PING_TIMEOUT.min(timing.timeout / 2), ping).await {
            Ok(Err(ServiceError::McpError(error))) => error.code == ErrorCode::METHOD_NOT_FOUND,
            Ok(Err(_)) => false,
            Ok(Ok(_)) | Err(_) => true,
        }
    }

    /// What an error means here. A stateless server has codes for turning a request away unread,
    /// as when it was replaced by one with other revisions or other tools. Older servers may use
    /// the same numbers for anything.
    pub(crate) fn interpret(&self, error: RequestError) -> RequestError {
        let unread = [ErrorCode::UNSUPPORTED_PROTOCOL_VERSION, ErrorCode::HEADER_MISMATCH];
        match &error {
            RequestError::Answered(answer)
                if self.link == Link::Stateless && unread.contains(&answer.code) =>
            {
                RequestError::Unsent(error.to_string())
            }
            _ => error,
        }
    }

    /// Whether to use it again after this error.
    pub(crate) fn survives(&self, error: &RequestError) -> bool {
        // Without a session there is nothing to lose, and no ping to notice a changed server.
        self.link != Link::Stateless
            && !matches!(error, RequestError::Unsent(_) | RequestError::Broken(_))
    }
}

/// `initialize` goes first, since an older program may exit or stay silent at anything else, and
/// silence cannot be told from a slow start. A newer one answers it with an error.
async fn open_program(program: &Program) -> Result<Service, RequestError> {
    match initialize(program.spawn()?).await {
        Err(first) if first.is_rejection() => {
            discover(program.spawn()?).await.map_err(|second| more_telling(first, second))
        }
        opened => opened,
    }
}

/// `server/discover` goes first, since a call without a session needs no ping. Older servers fail
/// it in many ways, so only one that is out of reach or refuses the credentials is not asked again.
async fn open_http(http: &Http, timing: Timing) -> Result<(Service, Link), RequestError> {
    let discovering = Box::pin(discover(http.transport(timing)?));
    let first = match in_time(timing.timeout / 2, discovering).await {
        Ok(service) => return Ok((service, Link::Stateless)),
        Err(error @ (RequestError::Unsent(_) | RequestError::Refused(_))) => return Err(error),
        Err(error) => error,
    };
    match initialize(http.transport(timing)?).await {
        Ok(service) => Ok((service, Link::HttpSession)),
        Err(second) => Err(more_telling(first, second)),
    }
}

/// Of the errors of the two ways to open, the one to act on. After a 503 for `server/discover`,
/// a rejection of `initialize` only shows that the 503 is what to wait out.
fn more_telling(first: RequestError, second: RequestError) -> RequestError {
    if matches!(second, RequestError::Answered(_)) { first } else { second }
}

async fn initialize<E, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
) -> Result<Service, RequestError>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let config = config().with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    Ok(config.serve_with_lifecycle(transport, ClientLifecycleMode::Initialize).await?)
}

async fn discover<E, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
) -> Result<Service, RequestError>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    let lifecycle = ClientLifecycleMode::Discover { preferred_versions };
    Ok(config().serve_with_lifecycle(transport, lifecycle).await?)
}

fn config() -> ClientConfig {
    let client = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    ClientConfig::new(ClientCapabilities::default(), client)
}
