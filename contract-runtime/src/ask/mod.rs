//! The loop: ask, read, check, and remedy.
//!
//! [`dialogue`] decides, [`driver`] acts, and [`Ask`] reads each answer as a `T`. The checks are the
//! caller's to run, between [`Ask::next`] and [`Ask::accepts`]: an async closure that borrows an
//! argument cannot be passed in and leave the future `Send`.

mod dialogue;
mod driver;
mod meter;
mod models;
mod opening;
mod round;
mod text_call;
mod tool_timeout;
mod verbose;

use std::any::TypeId;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use tracing::Span;

use driver::Driver;
pub(crate) use opening::input_repair;

use crate::check::Verdict;
use crate::options::{Options, UserInput};
use crate::reader::{Reader, Reading, Rejection};
use crate::report::{Failure, Log, Phase, Timer};
use crate::scope::{Deadline, Scope};
use crate::{BoxFuture, Error, ErrorKind, Policy, Result, SchemaError, Shape, Violations, trace};

/// The call that an `ask!` is in.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) log: &'a Arc<Log>,
    /// What the call site gave.
    pub(crate) scope: &'a Scope,
    /// When the whole call must end.
    pub(crate) deadline: Option<Deadline>,
    pub(crate) span: &'a Span,
}

impl Site<'_> {
    pub(crate) fn fail(self, failure: Failure) -> Error {
        trace::failed(self.span, failure.kind);
        Error::new(failure, self.log)
    }

    /// The reason for a `Timeout`, with any tool call that it cut short.
    pub(crate) fn late(self, deadline: Deadline) -> String {
        let reason = format!("no answer passed within {deadline}");
        match self.log.call_in_doubt().or_else(|| self.log.inner_call_in_doubt()) {
            Some(call) => format!("{reason}, and {}", round::doubt(&call)),
            None => reason,
        }
    }
}

/// What is being asked for.
pub(crate) enum Task {
    /// The answer of the `ask!` with this number.
    Answer(usize),
    /// Arguments in place of those that had these violations.
    RepairInput(Violations),
}

/// One `ask!` in progress.
///
/// Call [`next`](Self::next), run the checks, awaiting each through [`in_time`](Self::in_time), and
/// give their verdict to [`accepts`](Self::accepts), until that says `true`.
pub struct Ask<'a, T> {
    inner: Box<Untyped<'a>>,
    /// Kept here so that only `new` needs bounds, and a type without them gets one compile error.
    decode: Decode<T>,
}

impl<'a, T: DeserializeOwned + JsonSchema> Ask<'a, T> {
    pub(crate) fn new(
        site: Site<'a>,
        task: Task,
        mut options: Options<'a>,
        input: UserInput,
    ) -> Result<Self> {
        let shape = match options.schema.take() {
            Some(schema) => Some(schema.and_then(|schema| schema.narrowing::<T>())),
            None if typeid::of::<T>() == TypeId::of::<String>() => None,
            None => Some(Shape::of::<T>()),
        };
        let inner = Untyped::new(site, task, options, shape, input);
        Ok(Self { inner: inner.map_err(|failure| site.fail(failure))?, decode: Reader::read })
    }
}

impl<T> Ask<'_, T> {
    /// The next answer that fits the type.
    pub async fn next(&mut self) -> Result<T> {
        loop {
            self.inner.converse().await?;
            match self.inner.read(self.decode) {
                Ok(Reading { value, repairs, .. }) => {
                    self.inner.start_checks(repairs);
                    return Ok(value);
                }
                Err(rejection) => self.inner.misfit(rejection)?,
            }
        }
    }

    /// The first answer that fits the type, for an `ask!` with no checks.
    pub async fn finish(mut self) -> Result<T> {
        let answer = self.next().await?;
        self.accepts(Verdict::new()).map(|_| answer)
    }

    /// The last answer as strict JSON, unless it is plain text.
    pub(crate) fn json(&self) -> Option<String> {
        self.inner.draft()
    }

    /// Awaits a check, within the `timeout` and the `token_budget`.
    pub async fn in_time<F: Future>(&self, check: F) -> Result<F::Output> {
        let check = self.inner.driver.tokens_inside(check);
        let outcome = Deadline::enforce(self.inner.driver.deadline(), check).await;
        outcome.map_err(|deadline| self.inner.fail(self.inner.driver.timed_out(deadline)))
    }

    /// Whether the answer stands. If not, [`next`](Self::next) sends its remedy.
    pub fn accepts(&mut self, verdict: Verdict) -> Result<bool> {
        self.inner.judge(verdict.0).map_err(|failure| self.inner.fail(failure))
    }
}

/// The only step that is compiled for each type.
type Decode<T> = fn(&Reader, &str) -> Result<Reading<T>, Rejection>;

struct Untyped<'a> {
    site: Site<'a>,
    task: Task,
    driver: Driver<'a>,
    post_is_final: bool,
    checking: Option<Timer<'a>>,
}

impl<'a> Untyped<'a> {
    fn new(
        site: Site<'a>,
        task: Task,
        mut options: Options<'a>,
        shape: Option<Result<Shape, SchemaError>>,
        input: UserInput,
    ) -> Result<Box<Self>, Failure> {
        let shape = shape.transpose().map_err(Failure::config)?;
        let mut policy = std::mem::take(&mut options.policy);
        if let Some(call_site) = &site.scope.policy {
            policy = Policy::clone(call_site).or(&policy);
        }
        if let Task::RepairInput(_) = task {
            policy = policy.without_prompt();
        }
        let mut settings = policy.check().map_err(Failure::config)?;
        let number = match &task {
            Task::Answer(number) => Some(*number),
            Task::RepairInput(violations) => {
                // The caller's input stands for the first answer.
                let tries = &mut settings.limits.tries;
                *tries = tries.checked_sub(1).ok_or_else(|| unrepaired(violations))?;
                None
            }
        };
        let post_is_final = options.post_is_final;
        let driver =
            Driver::new(site, number, &settings, options, shape, input).map_err(Failure::config)?;
        Ok(Box::new(Self { site, task, driver, post_is_final, checking: None }))
    }

    /// Boxed, so that a user's crate neither compiles the loop nor spends its recursion limit on it.
    fn converse(&mut self) -> BoxFuture<'_, Result<()>> {
        Box::pin(async {
            let outcome = Deadline::enforce(self.driver.deadline(), self.driver.converse()).await;
            outcome
                .unwrap_or_else(|deadline| Err(self.driver.timed_out(deadline)))
                .map_err(|failure| self.fail(failure))
        })
    }

    fn read<T>(&self, decode: Decode<T>) -> Result<Reading<T>, Rejection> {
        decode(&self.driver.reader(), &self.driver.answer())
    }

    /// The answer as strict JSON, unless it is plain text.
    fn draft(&self) -> Option<String> {
        self.driver.reader().shape()?;
        match self.driver.reader().read_json(&self.driver.answer()) {
            Ok(reading) => Some(reading.value),
            Err(rejection) => rejection.draft,
        }
    }

    fn misfit(&mut self, Rejection { violations, repairs, draft, .. }: Rejection) -> Result<()> {
        self.driver.note_repairs(repairs);
        self.driver.reject(draft.as_deref(), violations).map_err(|failure| self.fail(failure))
    }

    fn start_checks(&mut self, repairs: Vec<crate::Repair>) {
        self.driver.note_repairs(repairs);
        self.driver.lend_tokens();
        let phase =
            if matches!(self.task, Task::RepairInput(_)) { Phase::Pre } else { Phase::Post };
        self.checking = Some(self.site.log.time(phase));
    }

    fn judge(&mut self, violations: Violations) -> Result<bool, Failure> {
        self.checking = None;
        self.driver.count_inner_tokens();
        Failure::if_aborted(&violations)?;
        if violations.is_empty() {
            self.driver.accept();
            if let Task::RepairInput(_) = self.task {
                let after = self.draft();
                self.site.log.write(|report| {
                    if let Some(repair) = &mut report.input_repair {
                        repair.after = after;
                    }
                });
            }
            return Ok(true);
        }
        if self.post_is_final {
            self.driver.reject_finally(violations)?;
        } else {
            self.driver.reject(self.draft().as_deref(), violations)?;
        }
        Ok(false)
    }

    fn fail(&self, failure: Failure) -> Error {
        self.driver.note_history();
        self.site.fail(match &self.task {
            Task::RepairInput(violations) if failure.is_no_valid_answer() => unrepaired(violations),
            _ => failure,
        })
    }
}

impl Drop for Untyped<'_> {
    fn drop(&mut self) {
        self.driver.note_history();
    }
}

fn unrepaired(violations: &Violations) -> Failure {
    let reason = "the input failed `pre`, and the model did not repair it";
    Failure::new(ErrorKind::Precondition, reason).with(violations.clone())
}

/// Turns the lack of a valid answer into `None`. Every other error stays one.
pub(crate) fn graceful<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.failure().is_no_valid_answer() => Ok(None),
        result => result.map(Some),
    }
}
