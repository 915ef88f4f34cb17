//! The hooks of `forward`.

use std::future::{Ready, ready};

use super::checks::{Later, Now};

#[diagnostic::on_unimplemented(
    message = "the `act` hook must return a `Result`",
    label = "write `Result<T>`, where `T` is what the model is sent"
)]
pub trait Acted<When> {
    type Pending: Future;

    fn pending(self) -> Self::Pending;
}

#[diagnostic::do_not_recommend]
impl<T, E> Acted<Now> for Result<T, E> {
    type Pending = Ready<Self>;

    fn pending(self) -> Ready<Self> {
        ready(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E, F: Future<Output = Result<T, E>>> Acted<Later> for F {
    type Pending = F;

    fn pending(self) -> F {
        self
    }
}

/// What `act` gave, as a future.
pub fn acted<When, A: Acted<When>>(acted: A) -> A::Pending {
    acted.pending()
}

#[diagnostic::on_unimplemented(
    message = "this hook would consume an argument that the contract still needs",
    label = "take `&{Self}`"
)]
pub trait Copied: Copy {}

#[diagnostic::do_not_recommend]
impl<T: Copy> Copied for T {}

/// An argument for a check that takes it by value.
pub fn copied<T: Copied>(argument: &T) -> T {
    *argument
}

/// What `Self::pre` and the like are for a type that has no such method.
pub struct Absent;

macro_rules! absent_hooks {
    ($($hook:ident, $check:ident, $absence:ident, $message:literal;)+) => {
        /// Gives every type constants named as the hooks are. A type's own method wins over them.
        #[expect(non_upper_case_globals, reason = "they stand in for methods")]
        pub trait NoHooks {
            $(const $hook: Absent = Absent;)+
        }

        $(
            #[diagnostic::on_unimplemented(
                message = $message,
                label = "hooks run only from the impl block that holds `forward`",
                note = "put both in one block and move `#[contract]` onto that, or rename the method"
            )]
            pub trait $absence {}

            #[diagnostic::do_not_recommend]
            impl $absence for Absent {}

            pub fn $check(_: &impl $absence) {}
        )+
    };
}

absent_hooks! {
    pre, no_pre, NoPre, "this type has a `pre` method, which `forward` would not run";
    act, no_act, NoAct, "this type has an `act` method, which `forward` would not run";
    post, no_post, NoPost, "this type has a `post` method, which `forward` would not run";
}

impl<T: ?Sized> NoHooks for T {}
