//! From a contract's return type to what the model is asked for, and back.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::ask::{Ask, graceful};
use crate::call::Call;
use crate::options::{Options, UserInput};
use crate::{Error, Result};

/// A `Result`, under any alias.
#[diagnostic::on_unimplemented(
    message = "a contract returns a `Result`, not `{Self}`",
    label = "write `Result<{Self}>`"
)]
pub trait Returns {
    type Value;
    type Error;

    fn from_result(result: Result<Self::Value, Self::Error>) -> Self;

    /// Tells the `call` how the function ended.
    #[must_use]
    fn reported(self, call: &Call) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E> Returns for Result<T, E> {
    type Value = T;
    type Error = E;

    fn from_result(result: Self) -> Self {
        result
    }

    fn reported(self, call: &Call) -> Self {
        if self.is_err() {
            call.returned_error();
        }
        self
    }
}

/// An `Option`, under any alias.
#[diagnostic::on_unimplemented(
    message = "`graceful = true` gives `None` when there is no valid answer, so it needs an `Option`",
    label = "write `Result<Option<{Self}>>`, or set `graceful = false`"
)]
pub trait Optional {
    type Value;

    fn from_option(option: Option<Self::Value>) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T> Optional for Option<T> {
    type Value = T;

    fn from_option(option: Self) -> Self {
        option
    }
}

#[diagnostic::on_unimplemented(
    message = "a model cannot produce `{Self}`",
    label = "the answer must own its data, and implement `Deserialize` and `JsonSchema`",
    note = "add `#[derive(serde::Deserialize, schemars::JsonSchema)]` to your type",
    note = "bound a type parameter by `serde::de::DeserializeOwned + schemars::JsonSchema`"
)]
pub trait Answer: DeserializeOwned + JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Answer for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold a contract's error",
    label = "the error type must convert from `contract_runtime::Error`",
    note = "implement `From<contract_runtime::Error>` for it, or return `contract_runtime::Result`"
)]
pub trait HoldsError: From<Error> {}

#[diagnostic::do_not_recommend]
impl<E: From<Error>> HoldsError for E {}

/// Starts an `ask!`. The bounds stay behind with `start`: a future that carried them would
/// repeat their error at each `.await`.
type Start<T> = for<'a> fn(&'a Call, Options<'a>, UserInput) -> Result<Ask<'a, T>>;

/// What starts an `ask!` for a `T`.
pub fn start<T: Answer>() -> Start<T> {
    |call, options, input| call.ask(options, input)
}

/// The whole of an `ask!` that has no checks.
pub async fn answer<T>(
    start: Start<T>,
    call: &Call,
    options: Options<'_>,
    input: UserInput,
) -> Result<T> {
    start(call, options, input)?.finish().await
}

/// An `ask!` for the `T` of a declared `Option<T>`.
pub async fn optional<T, O>(
    ask: impl Future<Output = Result<T>>,
    is_graceful: bool,
    declared: fn(Option<T>) -> O,
) -> Result<O> {
    let result = ask.await;
    if is_graceful { graceful(result) } else { result.map(Some) }.map(declared)
}

/// What makes an `Option` the declared type again.
pub fn from_option<O: Optional<Value = T>, T>() -> fn(Option<T>) -> O {
    O::from_option
}

/// The runtime's result as the function's own.
pub fn returned<R: Returns<Value = T, Error = E>, E: HoldsError, T>(result: Result<T>) -> R {
    R::from_result(result.map_err(E::from))
}
