//! Runs the tool calls of one reply, each at most once.

use std::sync::Arc;

use futures_util::future::join_all;
use tokio::time::Instant;
use tracing::Instrument;

use super::{Site, tool_timeout};
use crate::call::Scoped;
use crate::model::Request;
use crate::options::Limits;
use crate::prompt::{ToolCall, ToolResult};
use crate::reader::Reader;
use crate::recording::{ToolState, Transcript};
use crate::remedy::listing;
use crate::report::{Failure, Log, Phase, ToolRun};
use crate::scope::Scope;
use crate::tools::{Tool, ToolError, ToolOutcome, Toolbox};
use crate::{ErrorKind, Violations, excerpt, trace};

pub(super) struct Round<'a> {
    pub(super) site: Site<'a>,
    pub(super) tools: &'a Toolbox<'a>,
    pub(super) limits: &'a Limits,
    /// The one that these calls answer.
    pub(super) request: &'a Arc<Request>,
    /// Where the recording, if there is one, keeps these calls.
    pub(super) transcript: Option<&'a Transcript>,
}

impl Round<'_> {
    /// One result for each call, in order. If one call fails the contract, the others still finish.
    pub(super) async fn run(self, calls: Vec<ToolCall>) -> Result<Vec<ToolResult>, Failure> {
        let _timer = self.site.log.time(Phase::Tools);
        let calls = calls.into_iter().enumerate().map(|(index, call)| self.report(index, call));
        join_all(calls).await.into_iter().collect()
    }

    /// Settles one call, with its span and its entry in the report.
    async fn report(&self, index: usize, call: ToolCall) -> Result<ToolResult, Failure> {
        let started = Instant::now();
        let entry = self.site.log.write(|report| {
            report.tool_calls.push(ToolRun::new(call.clone()));
            report.tool_calls.len() - 1
        });
        let name = self.tools.find(&call.name).map_or("(unknown)", |tool| &tool.spec().name);
        let span = trace::tool(name, &call);
        let outcome = self.settle(index, &call, entry).instrument(span.clone()).await;
        let result = outcome.map(|outcome| outcome.into_result(&call));
        trace::tool_ended(&span, &result);
        self.note(entry, |run| {
            run.elapsed = started.elapsed();
            if let Ok(result) = &result {
                run.end(result.clone());
            }
        });
        result
    }

    /// The recorded outcome if there is one, and otherwise that of running the tool.
    async fn settle(
        &self,
        index: usize,
        call: &ToolCall,
        entry: usize,
    ) -> Result<ToolOutcome, Failure> {
        let state = self.transcript.and_then(|transcript| transcript.tool_state(index));
        if let Some(ToolState::Ended(outcome)) = state {
            return Ok(outcome);
        }
        let (tool, arguments) = match self.prepare(call) {
            Ok(ready) => ready,
            Err(message) => return Ok(ToolOutcome::error(message)),
        };
        let idempotent = tool.spec().idempotent;
        if state.is_some() && !idempotent {
            return Err(unknown_outcome(call, "an earlier run started it and did not see it end"));
        }
        if let Some(transcript) = self.transcript {
            transcript.start_tool(index, &call.name)?;
        }
        self.note(entry, |run| {
            run.ran = true;
            run.is_in_doubt = !idempotent;
        });

        let inner = Log::unnamed();
        let running = Scoped::adding(tool.call_with_media(&arguments), Scope::collecting(&inner));
        let limit = tool.spec().timeout.unwrap_or(self.limits.tool_timeout);
        let output = tool_timeout::run(limit, running).await;
        let timed_out = || Err(ToolError::Unknown(format!("it did not end within {limit:?}")));
        let mut outcome = match output.unwrap_or_else(timed_out) {
            Ok(output) => ToolOutcome::success(output),
            Err(ToolError::Failed(message)) => {
                // Told of an inner contract's unknown outcome, the model would call this tool again.
                if let Some(inner_call) = inner.inner_call_in_doubt() {
                    return Err(unknown_outcome(&inner_call, "it did not end"));
                }
                if let Some(failure) = inner.last_inner_failure().filter(is_for_the_operator) {
                    let outcome = ToolOutcome::error("The tool failed.");
                    // An idempotent tool is left open, so that a resumed job tries it again.
                    if !idempotent {
                        self.record_end(index, &outcome)?;
                    }
                    self.note(entry, |run| run.end(outcome.into_result(call)));
                    let reason = format!("in the tool `{}`: {}", call.name, failure.reason);
                    return Err(Failure { reason, ..failure });
                }
                ToolOutcome::error(message)
            }
            Err(ToolError::BadArguments(violations)) => {
                self.note(entry, |run| run.ran = false);
                ToolOutcome::error(bad_arguments(&violations))
            }
            Err(ToolError::Unknown(why)) if idempotent => {
                ToolOutcome::error(format!("No result: {why}"))
            }
            Err(ToolError::Unknown(why)) => return Err(unknown_outcome(call, &why)),
        };
        outcome.content = shorten(outcome.content, self.limits.tool_result_limit);
        self.record_end(index, &outcome)?;
        Ok(outcome)
    }

    fn record_end(&self, index: usize, outcome: &ToolOutcome) -> Result<(), Failure> {
        self.transcript.map_or(Ok(()), |transcript| transcript.end_tool(index, outcome))
    }

    /// The tool and its arguments as strict JSON, or what to tell the model instead.
    fn prepare(&self, call: &ToolCall) -> Result<(&dyn Tool, String), String> {
        let tool = self.tools.find(&call.name).ok_or_else(|| {
            let names: Vec<_> = self.tools.names().collect();
            format!(
                "There is no tool {:?}. The tools are: {}",
                excerpt(&call.name, 80),
                names.join(", ")
            )
        })?;
        let arguments = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
        let reader = Reader::new(tool.spec().parameters.clone()).with_input(self.request.clone());
        match reader.read_json(arguments) {
            Ok(reading) => Ok((tool, reading.value)),
            Err(rejection) => Err(bad_arguments(&rejection.violations)),
        }
    }

    fn note(&self, entry: usize, change: impl FnOnce(&mut ToolRun)) {
        self.site.log.write(|report| report.tool_calls.get_mut(entry).map(change));
    }
}

/// Whether an inner contract's failure is one that the model can do nothing about, and whose text,
/// which is about keys, accounts and files, is none of its business. A spent budget is not among
/// them: if it is the outer contract's too, that ends at its next request.
fn is_for_the_operator(failure: &Failure) -> bool {
    use ErrorKind::{Auth, Config, Quota, Recording};
    matches!(failure.kind, Auth | Quota | Config | Recording)
}

fn bad_arguments(violations: &Violations) -> String {
    format!("The tool did not run, for its arguments:{}", listing::list(violations, listing::found))
}

fn unknown_outcome(call: &ToolCall, why: &str) -> Failure {
    Failure::new(ErrorKind::UnknownOutcome, format!("{}: {}", doubt(call), excerpt(why, 400)))
}

pub(super) fn doubt(ToolCall { id, name, .. }: &ToolCall) -> String {
    format!("call {} of the tool `{name}` may or may not have taken effect", excerpt(id, 80))
}

/// Cuts a result to `limit` bytes, and says so, lest the model take a part for the whole.
fn shorten(mut result: String, limit: usize) -> String {
    let length = result.len();
    if length > limit {
        result.truncate((0..=limit).rfind(|&end| result.is_char_boundary(end)).unwrap_or(0));
        result = format!("{result}\n[Cut short: the result was {length} bytes long.]");
    }
    result
}
