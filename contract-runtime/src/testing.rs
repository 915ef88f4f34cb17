//! Test contracts with no model, no key and no network.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

use crate::model::{Deltas, ModelError, Provider, Reply, Request, Stop};
use crate::options::{IntoModel, ModelRef};
use crate::prompt::{Part, ToolCall};
use crate::{BoxFuture, ErrorKind, Model, Seal, lock};

/// A model that gives scripted replies, in order, through the real loop.
///
/// Clones share the replies and the requests. Nothing is global, so tests can run in parallel. A
/// request past the end of the script is a `Config` error.
///
/// ```
/// # use contract_runtime::{CallExt, Contract, testing::Script};
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> contract_runtime::Result<()> {
/// let script = Script::new(["260", "26"]);
/// let age = Contract::<u8>::new("Give the age.").input("text", "I am 26.").ask();
///
/// assert_eq!(age.using(&script).await?, 26);
/// assert_eq!(script.requests().len(), 2);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "mock", alias = "fake")]
pub struct Script(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    replies: VecDeque<Result<Reply, ModelError>>,
    requests: Vec<Request>,
    chunk: Option<usize>,
}

impl Script {
    /// A script of these replies: strings, or whole [`Reply`]s.
    pub fn new<R: Into<Reply>>(replies: impl IntoIterator<Item = R>) -> Self {
        replies.into_iter().fold(Self::default(), Self::then)
    }

    /// Adds a reply.
    #[must_use]
    pub fn then(self, reply: impl Into<Reply>) -> Self {
        lock(&self.0).replies.push_back(Ok(reply.into()));
        self
    }

    /// Adds a failed request, which is retried or not as a provider's would be.
    #[must_use]
    pub fn then_fail(self, error: ModelError) -> Self {
        lock(&self.0).replies.push_back(Err(error));
        self
    }

    /// Streams each reply so many characters at a time, in place of all at once.
    #[must_use]
    pub fn in_chunks_of(self, characters: usize) -> Self {
        lock(&self.0).chunk = Some(characters.max(1));
        self
    }

    /// The requests so far.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.0).requests.clone()
    }

    /// How many replies have not been asked for.
    pub fn remaining(&self) -> usize {
        lock(&self.0).replies.len()
    }

    fn next(&self, request: &Request) -> Result<(Reply, Option<usize>), ModelError> {
        let mut state = lock(&self.0);
        state.requests.push(request.clone());
        let reply = state.replies.pop_front().ok_or_else(|| {
            let number = state.requests.len();
            ModelError::new(
                ErrorKind::Config,
                format!("the script has no reply to request {number}"),
            )
        })?;
        Ok((reply?, state.chunk))
    }
}

impl Provider for Script {
    fn name(&self) -> &'static str {
        "script"
    }

    fn supports_tools(&self) -> bool {
        true
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let (reply, chunk) = self.next(request)?;
            if let (Some(deltas), Some(chunk)) = (deltas, chunk) {
                let text = reply.text();
                let mut rest = &*text;
                while !rest.is_empty() {
                    let end = rest.char_indices().nth(chunk).map_or(rest.len(), |(at, _)| at);
                    deltas.send(&rest[..end]).await;
                    rest = &rest[end..];
                }
            }
            Ok(reply)
        })
    }
}

#[diagnostic::do_not_recommend]
impl IntoModel for Script {
    fn model_ref(&self, _: Seal) -> ModelRef {
        ModelRef::Ready(self.clone().into())
    }
}

/// For a field or a hook that holds a [`Model`].
impl From<Script> for Model {
    fn from(script: Script) -> Self {
        Self::new(script)
    }
}

/// A reply that calls one tool. `arguments` is JSON, or anything else that a model might write.
pub fn tool_call(name: &str, arguments: impl Display) -> Reply {
    let call = ToolCall::new("", name, arguments.to_string());
    Reply::new(vec![Part::ToolCall(call)])
}

/// A reply that a token limit ended after `text`.
pub fn cut_off(text: &str) -> Reply {
    Reply::from(text).with_stop(Stop::CutOff { default_limit: None })
}

/// A refusal, for this reason.
pub fn refusal(reason: &str) -> Reply {
    Reply::default().with_stop(Stop::Refused(reason.into()))
}
