//! A server's tool as the runtime's [`Tool`].

mod declaration;
mod name;
mod result;

use std::fmt;
use std::sync::Arc;

use contract_runtime::BoxFuture;
use contract_runtime::model::ToolSpec;
use contract_runtime::tools::{Tool, ToolError, ToolOutput};
use rmcp::model::CallToolRequestParams;

pub(crate) use declaration::declare;
pub(crate) use name::portable_names;

use crate::client::Client;
use crate::request_error::RequestError;

/// One tool of an MCP server, from [`Server::connect`](crate::Server::connect). Cheap to clone.
#[derive(Clone)]
pub struct McpTool {
    spec: ToolSpec,
    remote_name: Arc<str>,
    client: Arc<Client>,
}

impl McpTool {
    pub(crate) fn new(spec: ToolSpec, remote_name: String, client: Arc<Client>) -> Self {
        Self { spec, remote_name: remote_name.into(), client }
    }

    /// The server's name for it. The one that the model sees is in its [`spec`](Tool::spec).
    pub fn remote_name(&self) -> &str {
        &self.remote_name
    }
}

impl Tool for McpTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn call<'a>(&'a self, arguments: &'a str) -> BoxFuture<'a, Result<String, ToolError>> {
        Box::pin(async move { Ok(self.call_with_media(arguments).await?.text) })
    }

    fn call_with_media<'a>(
        &'a self,
        arguments: &'a str,
    ) -> BoxFuture<'a, Result<ToolOutput, ToolError>> {
        Box::pin(async move {
            let arguments = serde_json::from_str(arguments)
                .map_err(|_| ToolError::Failed("the arguments must be a JSON object".into()))?;
            let call =
                CallToolRequestParams::new(self.remote_name.to_string()).with_arguments(arguments);
            result::output(self.client.call_tool(call, self.spec.idempotent).await?)
        })
    }
}

impl From<RequestError> for ToolError {
    fn from(error: RequestError) -> Self {
        match error {
            RequestError::Unsent(_) | RequestError::Refused(_) | RequestError::Incompatible(_) => {
                Self::Failed(format!("the tool did not run: {error}"))
            }
            RequestError::Unfinished(reason) => {
                Self::Failed(format!("the tool started and did not finish: {reason}"))
            }
            RequestError::Answered(error) => Self::Failed(error.message.into_owned()),
            RequestError::Broken(reason) | RequestError::Unanswered(reason) => {
                Self::Unknown(reason)
            }
        }
    }
}

impl fmt::Debug for McpTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spec.fmt(f)
    }
}
