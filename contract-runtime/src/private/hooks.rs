//! The hooks of `forward`.

use super::Returns;

#[diagnostic::on_unimplemented(
    message = "the `act` hook returns a `Result`, not `{Self}`",
    label = "write `Result<{Self}>`"
)]
pub trait Acted {
    type Value;
    type Error;

    fn into_result(self) -> Result<Self::Value, Self::Error>;
}

#[diagnostic::do_not_recommend]
impl<T, E> Acted for Result<T, E> {
    type Value = T;
    type Error = E;

    fn into_result(self) -> Self {
        self
    }
}

/// What `act` gave, under any alias.
pub fn acted<A: Acted<Value = T, Error = E>, T, E>(acted: A) -> Result<T, E> {
    acted.into_result()
}

#[diagnostic::on_unimplemented(
    message = "`act` fails with `{Self}`, which does not convert to the contract's `{E}`",
    label = "this error is returned as by `?`",
    note = "return the same error type from both; `contract_runtime::Error::other` wraps any error"
)]
pub trait ActError<E>: Into<E> {}

#[diagnostic::do_not_recommend]
impl<A: Into<E>, E> ActError<E> for A {}

/// The error of `act` as the function's own result.
pub fn act_failed<R: Returns<Error = E>, E>(error: impl ActError<E>) -> R {
    R::from_result(Err(error.into()))
}

#[diagnostic::on_unimplemented(
    message = "this hook would consume a value that the contract still needs",
    label = "take `&{Self}`"
)]
pub trait Copied: Copy {}

#[diagnostic::do_not_recommend]
impl<T: Copy> Copied for T {}

/// A value for a hook that takes no reference to it.
pub fn copied<T: Copied>(value: &T) -> T {
    *value
}

/// What `Self::pre` and the like are for a type that has no such method.
pub struct Absent;

/// Gives every type constants named as the hooks are. A type's own method wins over them.
#[expect(non_upper_case_globals, reason = "they stand in for methods")]
pub trait NoHooks {
    const pre: Absent = Absent;
    const act: Absent = Absent;
    const post: Absent = Absent;
}

impl<T: ?Sized> NoHooks for T {}

#[diagnostic::on_unimplemented(
    message = "this type has a method named `{Name}`, which `forward` would not run",
    label = "hooks run only from the impl block that holds `forward`",
    note = "put both in one block and move `#[contract]` onto that, or rename the method"
)]
pub trait NoHook<Name> {}

#[diagnostic::do_not_recommend]
impl<Name> NoHook<Name> for Absent {}

/// Compiles only for one of the constants of `NoHooks`. `Name` is a type named as the hook is.
pub fn absent<Name>(_: &impl NoHook<Name>) {}
