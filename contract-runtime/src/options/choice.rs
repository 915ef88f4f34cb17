use std::sync::Arc;

use crate::Model;

/// What the `model` option and [`using`](crate::CallExt::using) take: a [`Model`], a
/// [`Script`](crate::testing::Script), a `"provider/name"`, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a model",
    note = "give a `Model`, a `&Model`, a `Script` or a \"provider/name\" string"
)]
pub trait IntoModel {
    #[doc(hidden)]
    fn choice(&self) -> Choice;
}

/// A name is parsed only if nothing overrides it.
#[derive(Clone)]
pub enum Choice {
    Ready(Model),
    Named(Arc<str>),
}

/// The name of every [`Script`](crate::testing::Script), which is how one is known as a `Model`.
pub(crate) const SCRIPT: &str = "script";

impl Choice {
    pub(crate) fn is_script(&self) -> bool {
        matches!(self, Self::Ready(model) if model.name() == SCRIPT)
    }

    pub(crate) fn resolve(&self) -> Result<Model, String> {
        match self {
            Self::Ready(model) => Ok(model.clone()),
            Self::Named(name) => name.parse::<Model>().map_err(|error| error.to_string()),
        }
    }
}

#[diagnostic::do_not_recommend]
impl IntoModel for Model {
    fn choice(&self) -> Choice {
        Choice::Ready(self.clone())
    }
}

#[diagnostic::do_not_recommend]
impl IntoModel for str {
    fn choice(&self) -> Choice {
        Choice::Named(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl IntoModel for String {
    fn choice(&self) -> Choice {
        self.as_str().choice()
    }
}

#[diagnostic::do_not_recommend]
impl<M: IntoModel + ?Sized> IntoModel for &M {
    fn choice(&self) -> Choice {
        M::choice(self)
    }
}

#[diagnostic::do_not_recommend]
impl<M: IntoModel + ?Sized> IntoModel for Arc<M> {
    fn choice(&self) -> Choice {
        M::choice(self)
    }
}
