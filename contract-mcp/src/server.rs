use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use crate::client::Client;
use crate::timing::Timing;
use crate::tool::{McpTool, declare, portable_names};
use crate::{ConnectError, Endpoint};

/// An MCP server, which of its tools to use, and how to call them.
///
/// Tools are named here as the server names them.
#[derive(Clone, Debug)]
#[must_use = "a server does nothing until `connect` is awaited"]
pub struct Server {
    endpoint: Endpoint,
    timing: Timing,
    only: Option<BTreeSet<String>>,
    idempotent: BTreeSet<String>,
    prefix: String,
}

impl Server {
    /// The server that this [`Program`](crate::Program) runs, or at this [`Http`](crate::Http).
    pub fn new(endpoint: impl Into<Endpoint>) -> Self {
        Self {
            endpoint: endpoint.into(),
            timing: Timing::DEFAULT,
            only: None,
            idempotent: BTreeSet::new(),
            prefix: String::new(),
        }
    }

    /// Offers these tools, in place of all.
    pub fn only(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.only.get_or_insert_default().extend(names.into_iter().map(Into::into));
        self
    }

    /// Says that running these tools twice does no more than running them once, so that a call whose
    /// answer was lost may be sent again. The server's own hints are never taken for this.
    pub fn idempotent(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.idempotent.extend(names.into_iter().map(Into::into));
        self
    }

    /// Starts the names that the model sees with this, to tell two servers' tools apart.
    pub fn prefix(self, prefix: impl Into<String>) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// How long one attempt may take to connect, and then to be answered. The default is 30 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timing.timeout = timeout;
        self
    }

    /// How many attempts may follow a call's first, where that is safe. The default is 3.
    pub fn retries(mut self, retries: u32) -> Self {
        self.timing.retries = retries;
        self
    }

    /// The pause before a retry, which doubles from `delay` up to `max_delay`. The defaults are
    /// 250 ms and 5 s.
    pub fn backoff(mut self, delay: Duration, max_delay: Duration) -> Self {
        self.timing = Timing { delay, max_delay, ..self.timing };
        self
    }

    /// Connects, and gives the tools, which share the connection until the last one is dropped.
    pub async fn connect(self) -> Result<Vec<McpTool>, ConnectError> {
        let server = self.endpoint.label()?;
        let client = Arc::new(Client::new(self.endpoint, self.timing));
        let mut listed = client
            .list_tools()
            .await
            .map_err(|error| ConnectError::Unavailable { server, reason: error.to_string() })?;

        // A list that changes while it is being paged can repeat a tool.
        let mut seen = HashSet::new();
        listed.retain(|tool| seen.insert(tool.name.to_string()));
        let mut wanted = self.only.iter().flatten().chain(&self.idempotent);
        if let Some(name) = wanted.find(|name| !seen.contains(*name)) {
            let available = listed.into_iter().map(|tool| tool.name.into_owned()).collect();
            return Err(ConnectError::NoSuchTool { name: name.clone(), available });
        }
        listed.retain(|tool| self.only.as_ref().is_none_or(|only| only.contains(&*tool.name)));

        let names: Vec<_> =
            listed.iter().map(|tool| format!("{}{}", self.prefix, tool.name)).collect();
        let tools = listed.iter().zip(portable_names(&names)).map(|(tool, name)| {
            let mut spec =
                declare(tool, name).map_err(|error| ConnectError::Config(error.to_string()))?;
            spec.idempotent = self.idempotent.contains(&*tool.name);
            spec.timeout = Some(self.timing.longest_call());
            Ok(McpTool::new(spec, tool.name.to_string(), Arc::clone(&client)))
        });
        tools.collect()
    }
}
