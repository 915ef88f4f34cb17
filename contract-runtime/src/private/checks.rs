//! Checks, sync or async. A macro cannot tell which a path names, but the type system can.

use std::future::{Ready, ready};
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use crate::check::{Outcome, Verdict};

/// Marks the impl for a plain value. Only one impl fits a type, so the compiler infers the mark.
pub enum Now {}
/// Marks the impl for a future.
pub enum Later {}

#[diagnostic::on_unimplemented(
    message = "a check cannot return `{Self}`",
    label = "return `bool`, `Result<bool, E>`, or `Result<(), E>` with a `String`, `Violation` or `Violations`",
    note = "to tell the model of another error, add `.map_err(|e| e.to_string())`",
    note = "to end the call with it, add `.map_err(Violation::abort)`"
)]
pub trait Checked<When> {
    type Pending: Future<Output: Outcome>;

    fn pending(self) -> Self::Pending;
}

#[diagnostic::do_not_recommend]
impl<O: Outcome> Checked<Now> for O {
    type Pending = Ready<O>;

    fn pending(self) -> Ready<O> {
        ready(self)
    }
}

#[diagnostic::do_not_recommend]
impl<F: Future<Output: Outcome>> Checked<Later> for F {
    type Pending = F;

    fn pending(self) -> F {
        self
    }
}

pin_project! {
    /// Adds a check's outcome to a verdict.
    ///
    /// An `async fn` would hold the check's future twice, at each level of nested contracts, and
    /// would repeat the error of an unmet bound wherever it is awaited.
    pub struct Checking<'v, F: Future> {
        #[pin]
        pending: F,
        source: &'static str,
        verdict: &'v mut Verdict,
        add: fn(&mut Verdict, &'static str, F::Output),
    }
}

impl<F: Future> Future for Checking<'_, F> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let this = self.project();
        this.pending.poll(context).map(|outcome| (this.add)(this.verdict, this.source, outcome))
    }
}

impl<F: Future<Output = Result<(), E>>, E> Checking<'_, F> {
    /// Takes a closure that only ever gives `Err` to return `Result<(), E>`, where `bool` would fit
    /// too. The compiler tries this method first, and that of [`Inferred`] if it cannot apply.
    #[must_use]
    pub fn inferred(self) -> Self {
        self
    }
}

/// Leaves a check of any other type as it is.
pub trait Inferred: Sized {
    #[must_use]
    fn inferred(self) -> Self {
        self
    }
}

impl<F: Future> Inferred for Checking<'_, F> {}

/// For what the check with this `source` text gave, whether an outcome or a future of one.
pub fn checking<'v, When, C: Checked<When>>(
    verdict: &'v mut Verdict,
    source: &'static str,
    checked: C,
) -> Checking<'v, C::Pending> {
    awaiting(verdict, source, checked.pending())
}

/// For a check that is written `async`, so that an error names its outcome and not its future.
pub fn awaiting<'v, O: Outcome, F: Future<Output = O>>(
    verdict: &'v mut Verdict,
    source: &'static str,
    pending: F,
) -> Checking<'v, F> {
    Checking { pending, source, verdict, add: Verdict::add }
}

/// Runs a check's closure, which keeps its `return` and `?` to itself. Calling it in place would
/// trip a lint in the user's crate.
pub fn call<O>(check: impl FnOnce() -> O) -> O {
    check()
}
