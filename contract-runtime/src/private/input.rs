//! What an `ask!` sends: arguments, a prompt, examples.

use serde::Serialize;

use crate::Prompt;
use crate::options::{Example, UserInput};
use crate::prompt::Arguments;

/// Declares a trait that is `Serialize` with a message of its own.
macro_rules! serialize_or {
    ($name:ident, $message:literal, $note:literal) => {
        #[diagnostic::on_unimplemented(message = $message, note = $note)]
        #[diagnostic::on_unimplemented(label = "does not implement `Serialize`")]
        pub trait $name: Serialize {}

        #[diagnostic::do_not_recommend]
        impl<T: Serialize + ?Sized> $name for T {}
    };
}

serialize_or!(
    Sendable,
    "an argument of type `{Self}` cannot be sent to the model",
    "derive `serde::Serialize` for it, or leave it out with `#[contract(skip(…))]`"
);
serialize_or!(
    SendableResult,
    "`act` gives `{Self}`, which cannot be sent to the model",
    "derive `serde::Serialize` for it"
);
serialize_or!(
    Showable,
    "an example's answer of type `{Self}` cannot be shown to the model",
    "derive `serde::Serialize` for it"
);

/// Adds one argument.
pub fn send<T: Sendable + ?Sized>(arguments: Arguments, name: &str, value: &T) -> Arguments {
    arguments.with(name, value)
}

/// What `act` gave, in place of the arguments.
pub fn send_acted<T: SendableResult + ?Sized>(value: &T) -> Arguments {
    Arguments::new().with("input", value)
}

#[diagnostic::on_unimplemented(
    message = "`ask!` cannot send `{Self}`",
    label = "give a `Prompt`, a string, or a format string and its arguments"
)]
pub trait IntoPrompt: Into<Prompt> {}

#[diagnostic::do_not_recommend]
impl<P: Into<Prompt>> IntoPrompt for P {}

/// The argument of `ask!(prompt)`.
pub fn prompt(prompt: impl IntoPrompt) -> Prompt {
    prompt.into()
}

#[diagnostic::on_unimplemented(
    message = "an example is an `(input, answer)` pair, not `{Self}`",
    note = "for several arguments, the input is a tuple: `((a, b), answer)`"
)]
pub trait Pair {
    type Input;
    type Answer;

    fn parts(&self) -> (&Self::Input, &Self::Answer);
}

#[diagnostic::do_not_recommend]
impl<I, A> Pair for (I, A) {
    type Input = I;
    type Answer = A;

    fn parts(&self) -> (&I, &A) {
        (&self.0, &self.1)
    }
}

#[diagnostic::do_not_recommend]
impl<P: Pair> Pair for &P {
    type Input = P::Input;
    type Answer = P::Answer;

    fn parts(&self) -> (&P::Input, &P::Answer) {
        P::parts(self)
    }
}

/// The `examples` option. `render` is where each pair meets the contract's types.
pub fn examples<P: Pair>(
    pairs: impl IntoIterator<Item = P>,
    render: impl Fn(&P::Input, &P::Answer) -> Example,
) -> Vec<Example> {
    let rendered = pairs.into_iter().map(|pair| {
        let (input, answer) = pair.parts();
        render(input, answer)
    });
    rendered.collect()
}

/// One of them.
pub fn example<T: Showable + ?Sized>(input: impl Into<UserInput>, answer: &T) -> Example {
    Example::new(input, answer)
}
