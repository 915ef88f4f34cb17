//! Runs the tool calls of one reply, each at most once.

use futures_util::future::join_all;
use tokio::time::{Instant, timeout};
use tracing::Instrument;

use super::Site;
use crate::options::Limits;
use crate::prompt::{ToolCall, ToolResult};
use crate::reader::Reader;
use crate::recording::{Thread, ToolState};
use crate::remedy::listing;
use crate::report::{Failure, Phase, ToolRun};
use crate::tools::{Tool, ToolError, ToolOutcome, Toolbox};
use crate::{ErrorKind, Violations, excerpt, trace};

pub(super) struct Round<'a> {
    pub(super) site: Site<'a>,
    pub(super) tools: &'a Toolbox<'a>,
    pub(super) limits: &'a Limits,
    /// Where the recording, if there is one, keeps these calls.
    pub(super) thread: Option<&'a Thread>,
}

impl Round<'_> {
    /// One result for each call, in order. If one call fails the contract, the others still finish.
    pub(super) async fn run(self, calls: Vec<ToolCall>) -> Result<Vec<ToolResult>, Failure> {
        let _timer = self.site.log.time(Phase::Tools);
        let calls = calls.into_iter().enumerate().map(|(index, call)| self.report(index, call));
        join_all(calls).await.into_iter().collect()
    }

    async fn report(&self, index: usize, call: ToolCall) -> Result<ToolResult, Failure> {
        let started = Instant::now();
        let (result, ran, elapsed, is_in_doubt) = Default::default();
        let run = ToolRun { call: call.clone(), result, ran, elapsed, is_in_doubt };
        let entry = self.site.log.write(|report| {
            report.tool_calls.push(run);
            report.tool_calls.len() - 1
        });
        let name = self.tools.find(&call.name).map_or("(unknown)", |tool| &tool.spec().name);
        let span = trace::tool(name, &call);
        let outcome = self.outcome(index, &call, entry).instrument(span.clone()).await;
        let result = outcome.map(|ToolOutcome { content, is_error, media }| {
            let mut result = ToolResult::new(&call, content);
            result.is_error = is_error;
            result.media = media;
            result
        });
        trace::tool_ended(&span, &result);
        self.note(entry, |run| {
            (run.result, run.elapsed) = (result.clone().ok(), started.elapsed());
            run.is_in_doubt &= result.is_err();
        });
        result
    }

    async fn outcome(
        &self,
        index: usize,
        call: &ToolCall,
        entry: usize,
    ) -> Result<ToolOutcome, Failure> {
        let state = self.thread.and_then(|thread| thread.tool_state(index));
        if let Some(ToolState::Ended(outcome)) = state {
            return Ok(outcome);
        }
        let (tool, arguments) = match self.prepare(call) {
            Ok(ready) => ready,
            Err(content) => return Ok(ToolOutcome::error(content)),
        };
        let idempotent = tool.spec().idempotent;
        if state.is_some() && !idempotent {
            return Err(unknown_outcome(call, "an earlier run started it and did not see it end"));
        }
        self.thread.map_or(Ok(()), |thread| thread.start_tool(index, &call.name))?;
        self.note(entry, |run| (run.ran, run.is_in_doubt) = (true, !idempotent));
        let earlier_children = self.site.log.children();

        let limit = tool.spec().timeout.unwrap_or(self.limits.tool_timeout);
        let timed_out = |_| Err(ToolError::Unknown(format!("it did not end within {limit:?}")));
        let mut outcome = match timeout(limit, tool.call_with_media(&arguments))
            .await
            .unwrap_or_else(timed_out)
        {
            Ok(output) => ToolOutcome::success(output),
            // Told of an inner contract's unknown outcome, the model would call this tool again.
            Err(ToolError::Failed(error)) => {
                match self.site.log.inner_call_in_doubt(earlier_children) {
                    Some(inner) => return Err(unknown_outcome(&inner, "it did not end")),
                    None => ToolOutcome::error(error),
                }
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
        self.thread.map_or(Ok(()), |thread| thread.end_tool(index, &outcome))?;
        Ok(outcome)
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
        match Reader::new(tool.spec().parameters.clone()).read_json(arguments) {
            Ok(reading) => Ok((tool, reading.value)),
            Err(rejection) => Err(bad_arguments(&rejection.violations)),
        }
    }

    fn note(&self, entry: usize, change: impl FnOnce(&mut ToolRun)) {
        self.site.log.write(|report| report.tool_calls.get_mut(entry).map(change));
    }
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
