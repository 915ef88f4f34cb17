//! A report while it is being written.

use std::borrow::Cow;
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::time::Instant;

use super::{Failure, Report};
use crate::ErrorKind;
use crate::prompt::ToolCall;

/// Shared by a call's `ask!`s, and held by its parent from the start, so that a call which is
/// dropped half-way still shows what it spent.
pub(crate) struct Log {
    started: Instant,
    state: Mutex<State>,
}

struct State {
    report: Report,
    children: Vec<Arc<Log>>,
    ended: bool,
}

impl Log {
    pub(crate) fn new(module: &'static str, name: Cow<'static, str>) -> Arc<Self> {
        let report = Report { name, module, ..Report::default() };
        let state = State { report, children: Vec::new(), ended: false };
        Arc::new(Self { started: Instant::now(), state: Mutex::new(state) })
    }

    /// One that is no contract's, and only gathers those that start inside something.
    pub(crate) fn unnamed() -> Arc<Self> {
        Self::new("", "".into())
    }

    pub(crate) fn write<R>(&self, change: impl FnOnce(&mut Report) -> R) -> R {
        change(&mut self.state().report)
    }

    pub(crate) fn adopt(&self, child: &Arc<Self>) {
        self.state().children.push(child.clone());
    }

    pub(crate) fn end(&self) {
        let mut state = self.state();
        state.report.time.total = self.started.elapsed();
        state.ended = true;
    }

    pub(crate) fn snapshot(self: &Arc<Self>) -> Report {
        self.deferred_snapshot()()
    }

    /// The report as it is now. Its lists, which only grow, are copied when it is asked for.
    pub(crate) fn deferred_snapshot(self: &Arc<Self>) -> impl FnOnce() -> Report + Send + use<> {
        let State { report, children, ended } = &mut *self.state();
        // The lists are set aside while the rest is copied.
        let attempts = take(&mut report.attempts);
        let tool_calls = take(&mut report.tool_calls);
        let mut head = report.clone();
        report.attempts = attempts;
        report.tool_calls = tool_calls;

        let attempts = report.attempts.len();
        let tool_calls = report.tool_calls.len();
        let children = children.len();
        if !*ended {
            head.time.total = self.started.elapsed();
        }
        let log = self.clone();
        move || {
            let state = log.state();
            Report {
                attempts: state.report.attempts[..attempts].to_vec(),
                tool_calls: state.report.tool_calls[..tool_calls].to_vec(),
                children: state.children[..children].iter().map(Self::snapshot).collect(),
                ..head
            }
        }
    }

    /// A tool call of this contract that may or may not have taken effect.
    pub(crate) fn call_in_doubt(&self) -> Option<ToolCall> {
        let state = self.state();
        state.report.tool_calls.iter().find(|run| run.is_in_doubt).map(|run| run.call.clone())
    }

    /// Such a call of an inner contract, at any depth.
    pub(crate) fn inner_call_in_doubt(&self) -> Option<ToolCall> {
        let state = self.state();
        let mut children = state.children.iter();
        children.find_map(|child| child.call_in_doubt().or_else(|| child.inner_call_in_doubt()))
    }

    /// Why the last inner contract failed. If it only returned an error of its own, as when its
    /// body passes on that of another contract, the cause is looked for inside it.
    pub(crate) fn last_inner_failure(&self) -> Option<Failure> {
        let last = self.state().children.last()?.clone();
        let failure = last.state().report.failure.clone()?;
        if failure.kind == ErrorKind::Other { last.last_inner_failure() } else { Some(failure) }
    }

    pub(crate) fn time(&self, phase: Phase) -> Timer<'_> {
        Timer { log: self, phase, started: Instant::now() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        crate::lock(&self.state)
    }
}

/// A part of a call whose time is counted.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each is the field of `Times` by that name")]
pub enum Phase {
    Pre,
    Act,
    Model,
    Tools,
    Post,
}

/// Counts the time until it is dropped.
#[must_use]
pub struct Timer<'a> {
    log: &'a Log,
    phase: Phase,
    started: Instant,
}

impl Timer<'_> {
    pub(crate) fn elapsed(&self) -> std::time::Duration {
        self.started.elapsed()
    }
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        let elapsed = self.elapsed();
        self.log.write(|Report { time, .. }| match self.phase {
            Phase::Pre => time.pre += elapsed,
            Phase::Act => time.act += elapsed,
            Phase::Model => time.model += elapsed,
            Phase::Tools => time.tools += elapsed,
            Phase::Post => time.post += elapsed,
        });
    }
}
