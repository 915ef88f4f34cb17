//! The two ways to reach a server.

mod http;
mod program;

pub use http::Http;
pub use program::Program;

use crate::ConnectError;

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
