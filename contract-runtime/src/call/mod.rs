//! One call of a contract: how it starts, and what its caller can add to it.

mod builder;
mod events;
mod ext;
mod running;

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use tracing::Span;

pub use builder::Contract;
pub use events::{Event, Events};
pub use ext::{CallExt, Scoped, WithReport};
use running::Running;

use crate::ask::{Ask, Site, Task};
use crate::check::Verdict;
use crate::options::{Options, UserInput};
use crate::report::{Failure, InputRepair, Log, Phase, Timer};
use crate::scope::{Deadline, Scope};
use crate::{Error, ErrorKind, Result, Shape, Violations, trace};

/// A contract from its first poll to its end. The attribute and the builder both drive this.
pub struct Call {
    log: Arc<Log>,
    /// What the call site gave.
    outer: Arc<Scope>,
    deadline: Option<Deadline>,
    span: Span,
    asks: AtomicUsize,
}

impl Call {
    /// Starts a call in the scope that is being polled.
    pub fn enter(module: &'static str, name: impl Into<Cow<'static, str>>) -> Self {
        let name = name.into();
        let outer = Scope::current().unwrap_or_default();
        Self {
            span: trace::contract(&name),
            log: Log::new(module, name),
            deadline: outer.call_deadline(),
            outer,
            asks: AtomicUsize::new(0),
        }
    }

    /// Runs the contract's own code, so that the contracts which it calls are its children. It
    /// must be called once. `failed` makes the code's own result of an error.
    pub fn run<F: Future>(&self, future: F, failed: fn(Error) -> F::Output) -> Running<'_, F> {
        Running::new(self, future, failed)
    }

    /// Counts the time until the guard is dropped.
    pub fn time(&self, phase: Phase) -> Timer<'_> {
        self.log.time(phase)
    }

    /// Ends the call if `pre` found anything.
    pub fn precondition(&self, verdict: Verdict) -> Result<()> {
        match self.pre_violations(verdict)? {
            Some(violations) => Err(self.unmet(violations)),
            None => Ok(()),
        }
    }

    /// Notes that the function returned `Err`, unless a failure is noted already. The error is the
    /// user's, and may hold anything, so its text stays out of the report.
    pub(crate) fn returned_error(&self) {
        if self.log.write(|report| report.failure.is_none()) {
            trace::failed(&self.span, ErrorKind::Other);
            let failure = Failure::new(ErrorKind::Other, "the function returned an error");
            self.log.write(|report| report.failure = Some(failure));
        }
    }

    /// Starts one `ask!`. Bad options are refused here, before any request.
    pub fn ask<'a, T>(
        &'a self,
        options: Options<'a>,
        input: impl Into<UserInput>,
    ) -> Result<Ask<'a, T>>
    where
        T: DeserializeOwned + JsonSchema,
    {
        let number = self.asks.fetch_add(1, Ordering::Relaxed);
        Ask::new(self.site(), Task::Answer(number), options, input.into())
    }

    /// For `pre_remedy`: if `pre` found anything, starts asking for arguments that pass.
    ///
    /// `input` is the arguments as a JSON object, and `schema` describes that object. Of `options`,
    /// only the models, the sampling, `verbose` and the policy apply.
    pub fn repair_input<'a, T>(
        &'a self,
        options: &Options<'a>,
        verdict: Verdict,
        input: impl FnOnce() -> serde_json::Result<String>,
        schema: impl FnOnce() -> schemars::Schema,
    ) -> Result<Option<Ask<'a, T>>>
    where
        T: DeserializeOwned + JsonSchema,
    {
        let Some(violations) = self.pre_violations(verdict)? else { return Ok(None) };
        let before = input().map_err(|error| self.fail(Failure::config(error)))?;
        let (mut options, input) = crate::ask::input_repair(options, &before, &violations);
        self.log.write(|report| report.input_repair = Some(InputRepair { before, after: None }));
        options.schema = Some(Shape::derived(&schema()));
        Ask::new(self.site(), Task::RepairInput(violations), options, input).map(Some)
    }

    fn pre_violations(&self, Verdict(violations): Verdict) -> Result<Option<Violations>> {
        if violations.is_empty() {
            return Ok(None);
        }
        Failure::if_aborted(&violations).map_err(|failure| self.fail(failure))?;
        self.log.write(|report| report.pre_violations = violations.clone());
        Ok(Some(violations))
    }

    fn unmet(&self, violations: Violations) -> Error {
        self.fail(Failure::new(ErrorKind::Precondition, "the input failed `pre`").with(violations))
    }

    fn fail(&self, failure: Failure) -> Error {
        self.site().fail(failure)
    }

    fn site(&self) -> Site<'_> {
        Site { log: &self.log, scope: &self.outer, deadline: self.deadline, span: &self.span }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.log.end();
    }
}
