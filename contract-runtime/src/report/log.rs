//! A report while it is being written.

use std::sync::{Arc, Mutex, MutexGuard};

use tokio::time::Instant;

use super::Report;

/// Shared by a call's `ask!`s, and held by its parent from the start, so that a call which is
/// dropped half-way still shows what it spent.
pub(crate) struct Log {
    started: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    report: Report,
    children: Vec<Arc<Log>>,
    ended: bool,
}

impl Log {
    pub(crate) fn new(name: &'static str) -> Arc<Self> {
        let state = State { report: Report { name, ..Report::default() }, ..State::default() };
        Arc::new(Self { started: Instant::now(), state: Mutex::new(state) })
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

    pub(crate) fn snapshot(&self) -> Report {
        let state = self.state();
        let mut report = state.report.clone();
        report.children = state.children.iter().map(|child| child.snapshot()).collect();
        if !state.ended {
            report.time.total = self.started.elapsed();
        }
        report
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
