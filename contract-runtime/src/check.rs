//! What checks say of a value.

use std::borrow::Cow;

use crate::{BoxError, Seal, Violation, Violations};

/// What a check may return.
///
/// | Type | Meaning |
/// |---|---|
/// | `bool` | On `false`, the model reads the check's source text |
/// | `Result<(), E>` | The model reads `E`: a string, a [`Violation`] or [`Violations`] |
/// | `Result<bool, E>` | `Ok` is as the `bool`. `E` is any error, and [aborts](Violation::abort) |
#[diagnostic::on_unimplemented(
    message = "a check cannot return `{Self}`",
    label = "return `bool`, `Result<bool, E>`, or `Result<(), E>` with a `String`, `Violation` or `Violations`",
    note = "to tell the model of another error, add `.map_err(|e| e.to_string())`",
    note = "to end the call with it, add `.map_err(Violation::abort)`"
)]
#[doc(alias = "validator", alias = "validation")]
pub trait Outcome {
    /// What is wrong, if anything. `check` is the check's source text.
    #[doc(hidden)]
    fn violations(self, check: &str, _: Seal) -> Violations;
}

#[diagnostic::do_not_recommend]
impl Outcome for bool {
    fn violations(self, check: &str, _: Seal) -> Violations {
        if self { Violations::new() } else { unmet(check).into() }
    }
}

#[diagnostic::do_not_recommend]
impl<E: Into<Violations>> Outcome for Result<(), E> {
    fn violations(self, check: &str, _: Seal) -> Violations {
        match self.map_err(Into::into) {
            Ok(()) => Violations::new(),
            // An `Err` fails even if it gives no reason.
            Err(violations) if violations.is_empty() => unmet(check).into(),
            Err(violations) => violations,
        }
    }
}

#[diagnostic::do_not_recommend]
impl<E: Into<BoxError>> Outcome for Result<bool, E> {
    fn violations(self, check: &str, _: Seal) -> Violations {
        match self {
            Ok(holds) => holds.violations(check, Seal),
            Err(error) => Violation::abort(error).into(),
        }
    }
}

fn unmet(check: &str) -> Violation {
    Violation::new(format!("must satisfy `{check}`"))
}

/// All that a list of checks found wrong with one value.
#[derive(Default)]
pub struct Verdict(pub(crate) Violations);

impl Verdict {
    /// Nothing wrong yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the outcome of the check whose source text is `check`.
    pub fn add(&mut self, check: &'static str, outcome: impl Outcome) {
        self.extend(&check.into(), outcome.violations(check, Seal));
    }

    #[expect(clippy::ptr_arg, reason = "a name that is borrowed is not copied")]
    pub(crate) fn extend(&mut self, check: &Cow<'static, str>, violations: Violations) {
        self.0.extend(violations.into_iter().map(|violation| violation.raised_by(check.clone())));
    }
}
