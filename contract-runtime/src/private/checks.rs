//! Checks, sync or async. A macro cannot tell which a path names, but the type system can.

use std::future::{Ready, ready};

use crate::check::{Outcome, Verdict};

/// Marks the impl for a plain value. Only one impl fits a type, so the compiler infers the mark.
pub enum Now {}
/// Marks the impl for a future.
pub enum Later {}

#[diagnostic::on_unimplemented(
    message = "a check cannot return `{Self}`",
    label = "return `bool`, `Result<(), String>`, `Result<(), Violation>` or `Result<(), Violations>`"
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

/// A check that has been called. It has left its bounds behind, so that a future of it does not
/// repeat their error.
pub struct Checking<F: Future> {
    pending: F,
    add: fn(&mut Verdict, &'static str, F::Output),
}

/// What a check gave, whether that is its outcome or a future of it.
pub fn checking<When, C: Checked<When>>(checked: C) -> Checking<C::Pending> {
    Checking { pending: checked.pending(), add: Verdict::add }
}

/// Adds to `verdict` the outcome of the check with this `source` text.
pub async fn judge(verdict: &mut Verdict, source: &'static str, check: Checking<impl Future>) {
    (check.add)(verdict, source, check.pending.await);
}

/// Runs a check's closure, which keeps its `return` and `?` to itself. Calling it in place would
/// trip a lint in the user's crate.
pub fn call<O>(check: impl FnOnce() -> O) -> O {
    check()
}
