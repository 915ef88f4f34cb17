//! Sends requests over one shared connection, and decides when one may be sent again.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, InputRequiredResult, Tool,
};
use tokio::sync::Mutex;
use tokio::time::sleep;

use crate::connection::Connection;
use crate::endpoint::Endpoint;
use crate::request_error::{RequestError, in_time};
use crate::timing::{MAX_CONTINUATIONS, Timing};

pub(crate) struct Client {
    endpoint: Endpoint,
    timing: Timing,
    /// Calls in flight keep their own handle, so replacing it does not cut them off.
    connection: Mutex<Option<Arc<Connection>>>,
}

impl Client {
    pub(crate) fn new(endpoint: Endpoint, timing: Timing) -> Self {
        Self { endpoint, timing, connection: Mutex::new(None) }
    }

    pub(crate) async fn list_tools(&self) -> Result<Vec<Tool>, RequestError> {
        Ok(self.retry(true, || self.connection()).await?.tools.clone())
    }

    /// Makes a call, and continues it for as long as the server asks for nothing but that.
    pub(crate) async fn call_tool(
        &self,
        mut call: CallToolRequestParams,
        idempotent: bool,
    ) -> Result<CallToolResult, RequestError> {
        let mut pauses = self.timing.pauses(MAX_CONTINUATIONS);
        loop {
            let has_begun = call.request_state.is_some();
            let unfinished = match self.retry(idempotent, || self.send(&call)).await {
                Ok(CallToolResponse::Complete(result)) => return Ok(result),
                Ok(CallToolResponse::InputRequired(unfinished)) => unfinished,
                Ok(_) => return Err(RequestError::unreadable()),
                Err(RequestError::Unsent(reason) | RequestError::Refused(reason)) if has_begun => {
                    return Err(RequestError::Unfinished(reason));
                }
                Err(error) => return Err(error),
            };
            call.request_state = Some(continuation(unfinished)?);
            let Some(pause) = pauses.next() else {
                let reason = format!("the server put it off more than {MAX_CONTINUATIONS} times");
                return Err(RequestError::Unfinished(reason));
            };
            sleep(pause).await;
        }
    }

    async fn retry<T, F: Future<Output = Result<T, RequestError>>>(
        &self,
        idempotent: bool,
        attempt: impl Fn() -> F,
    ) -> Result<T, RequestError> {
        let mut pauses = self.timing.pauses(self.timing.retries);
        // Once an attempt may have run, no later error can say that the call did not.
        let mut in_doubt = None;
        loop {
            let error = match attempt().await {
                Ok(result) => return Ok(result),
                Err(error) => error,
            };
            let pause = match error {
                RequestError::Unsent(_) => pauses.next(),
                RequestError::Broken(_) | RequestError::Unanswered(_) if idempotent => {
                    pauses.next()
                }
                RequestError::Refused(_) => None,
                _ => return Err(error),
            };
            let Some(pause) = pause else { return Err(in_doubt.unwrap_or(error)) };
            if !matches!(error, RequestError::Unsent(_)) {
                in_doubt = Some(error);
            }
            sleep(pause).await;
        }
    }

    async fn send(&self, call: &CallToolRequestParams) -> Result<CallToolResponse, RequestError> {
        let connection = self.connection().await?;
        // Dropping a call, as the timeout does, makes rmcp tell the server to cancel it.
        let sending = connection.peer().call_tool_once(call.clone());
        let error = match in_time(self.timing.timeout, sending).await {
            Ok(response) => return Ok(response),
            Err(error) => connection.interpret(error),
        };
        if !connection.survives(&error) {
            self.discard(&connection).await;
        }
        Err(error)
    }

    /// A connection that worked a moment ago.
    async fn connection(&self) -> Result<Arc<Connection>, RequestError> {
        let connecting = in_time(self.timing.timeout, self.reuse_or_open());
        connecting.await.map_err(RequestError::before_sending)
    }

    async fn reuse_or_open(&self) -> Result<Arc<Connection>, RequestError> {
        let current = self.connection.lock().await.clone();
        if let Some(connection) = current {
            if connection.is_alive(self.timing).await {
                return Ok(connection);
            }
            self.discard(&connection).await;
        }
        let mut current = self.connection.lock().await;
        let connection = match current.take() {
            Some(opened_meanwhile) => opened_meanwhile,
            None => Arc::new(Box::pin(Connection::open(&self.endpoint, self.timing)).await?),
        };
        Ok(Arc::clone(current.insert(connection)))
    }

    async fn discard(&self, connection: &Arc<Connection>) {
        self.connection.lock().await.take_if(|current| Arc::ptr_eq(current, connection));
    }
}

/// The state from which the server will go on, unless it needs answers too. We have none to give.
fn continuation(unfinished: InputRequiredResult) -> Result<String, RequestError> {
    let questions = unfinished.input_requests.unwrap_or_default();
    match unfinished.request_state {
        Some(state) if questions.is_empty() => Ok(state),
        _ => {
            // The model may be able to put the answer in an argument, or to tell the user.
            let questions = serde_json::to_string(&questions).unwrap_or_default();
            let reason =
                format!("the server needs input that this client cannot give: {questions}");
            Err(RequestError::Unfinished(reason))
        }
    }
}
