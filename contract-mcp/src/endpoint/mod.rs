//! The two ways to reach a server.

mod http;
mod program;

use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};

pub use http::Http;
pub use program::Program;

use crate::ConnectError;
use crate::failure::Failure;
use crate::policy::Policy;

/// One connection to a server. Dropping it closes the connection, and ends a child process.
pub(crate) type Session = RunningService<RoleClient, ClientConfig>;

/// Where a server is: a [`Program`] or an [`Http`], each of which converts into this.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Endpoint {
    /// A child process, over its standard input and output.
    Program(Program),
    /// A URL, over streamable HTTP.
    Http(Http),
}

impl Endpoint {
    /// What to call it in an error, or why it cannot work.
    pub(crate) fn label(&self) -> Result<String, ConnectError> {
        match self {
            Self::Program(program) => Ok(program.name()),
            Self::Http(http) => http.origin().map_err(ConnectError::Config),
        }
    }

    pub(crate) async fn open(&self, policy: Policy) -> Result<Session, Failure> {
        let client = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        let config = ClientConfig::new(ClientCapabilities::default(), client)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        Ok(match self {
            Self::Program(program) => config.serve(program.spawn()?).await?,
            Self::Http(http) => config.serve(http.transport(policy)?).await?,
        })
    }
}

impl From<Program> for Endpoint {
    fn from(program: Program) -> Self {
        Self::Program(program)
    }
}

impl From<Http> for Endpoint {
    fn from(http: Http) -> Self {
        Self::Http(http)
    }
}
