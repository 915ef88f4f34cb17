//! Sends requests over one shared session, and decides when one may be sent again.

use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceError;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientRequest, ErrorCode, PingRequest, Tool,
};
use rmcp::{Peer, RoleClient};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use crate::endpoint::{Endpoint, Session};
use crate::failure::Failure;
use crate::policy::Policy;

/// How long a call is held up by a server that does not answer a ping.
const PING_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Client {
    endpoint: Endpoint,
    policy: Policy,
    /// Calls in flight keep their own handle, so replacing a session does not cut them off.
    session: Mutex<Option<Arc<Session>>>,
}

impl Client {
    pub(crate) fn new(endpoint: Endpoint, policy: Policy) -> Self {
        Self { endpoint, policy, session: Mutex::new(None) }
    }

    pub(crate) async fn list_tools(&self) -> Result<Vec<Tool>, Failure> {
        self.send(true, |peer| async move { peer.list_all_tools().await }).await
    }

    pub(crate) async fn call_tool(
        &self,
        call: CallToolRequestParams,
        idempotent: bool,
    ) -> Result<CallToolResult, Failure> {
        // `Peer`'s method sends once, and `Session`'s may send again if the server asks.
        self.send(idempotent, |peer| {
            let call = call.clone();
            async move { peer.call_tool(call).await }
        })
        .await
    }

    async fn send<T, F: Future<Output = Result<T, ServiceError>>>(
        &self,
        idempotent: bool,
        request: impl Fn(Peer<RoleClient>) -> F,
    ) -> Result<T, Failure> {
        let mut pauses = self.policy.pauses();
        // Once an attempt may have run, no later failure can say that the call did not.
        let mut in_doubt = None;
        loop {
            let failure = match self.send_once(&request).await {
                Ok(result) => return Ok(result),
                Err(failure) => failure,
            };
            let pause = match failure {
                Failure::Unsent(_) => pauses.next(),
                Failure::Broken(_) | Failure::Unanswered(_) if idempotent => pauses.next(),
                Failure::Refused(_) => None,
                _ => return Err(failure),
            };
            let Some(pause) = pause else { return Err(in_doubt.unwrap_or(failure)) };
            if !matches!(failure, Failure::Unsent(_)) {
                in_doubt = Some(failure);
            }
            sleep(pause).await;
        }
    }

    async fn send_once<T, F: Future<Output = Result<T, ServiceError>>>(
        &self,
        request: impl Fn(Peer<RoleClient>) -> F,
    ) -> Result<T, Failure> {
        let session = self.in_time(self.session()).await.map_err(Failure::before_sending)?;
        // Dropping a call, as the timeout does, makes rmcp tell the server to cancel it.
        let result = self.in_time(request(session.peer().clone())).await;
        if matches!(result, Err(Failure::Unsent(_) | Failure::Broken(_))) {
            self.discard(&session).await;
        }
        result
    }

    /// A session that worked a moment ago.
    async fn session(&self) -> Result<Arc<Session>, Failure> {
        let current = self.session.lock().await.clone();
        if let Some(session) = current {
            if self.is_alive(&session).await {
                return Ok(session);
            }
            self.discard(&session).await;
        }
        let mut current = self.session.lock().await;
        let session = match current.take() {
            Some(opened_meanwhile) => opened_meanwhile,
            None => Arc::new(Box::pin(self.endpoint.open(self.policy)).await?),
        };
        Ok(Arc::clone(current.insert(session)))
    }

    /// A child's exit closes its pipe, but an HTTP server forgets a session without a word. Asking
    /// first keeps that from being found out by a call, whose outcome would then be in doubt.
    async fn is_alive(&self, session: &Session) -> bool {
        if matches!(self.endpoint, Endpoint::Program(_)) {
            return !session.is_transport_closed();
        }
        let ping = session.send_request(ClientRequest::PingRequest(PingRequest::default()));
        match timeout(PING_TIMEOUT.min(self.policy.timeout / 2), ping).await {
            Ok(Err(ServiceError::McpError(error))) => error.code == ErrorCode::METHOD_NOT_FOUND,
            Ok(Err(_)) => false,
            Ok(Ok(_)) | Err(_) => true,
        }
    }

    async fn discard(&self, session: &Arc<Session>) {
        self.session.lock().await.take_if(|current| Arc::ptr_eq(current, session));
    }

    async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, impl Into<Failure>>>,
    ) -> Result<T, Failure> {
        let limit = self.policy.timeout;
        match timeout(limit, work).await {
            Ok(result) => result.map_err(Into::into),
            Err(_) => Err(Failure::Unanswered(format!("the server did not answer in {limit:?}"))),
        }
    }
}
