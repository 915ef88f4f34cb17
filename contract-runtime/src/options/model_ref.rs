use std::sync::Arc;

use crate::testing::Script;
use crate::{Model, Seal};

/// What the `model` option and [`using`](crate::CallExt::using) take: a [`Model`], a
/// [`Script`], a `"provider/name"`, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a model",
    note = "give a `Model`, a `&Model`, a `Script` or a \"provider/name\" string"
)]
pub trait IntoModel {
    #[doc(hidden)]
    fn model_ref(&self, _: Seal) -> ModelRef;
}

/// A model, or its name, which is parsed only if nothing overrides it.
#[derive(Clone, Debug)]
pub enum ModelRef {
    Ready(Model),
    Named(Arc<str>),
}

impl ModelRef {
    pub(crate) fn is_script(&self) -> bool {
        matches!(self, Self::Ready(model) if model.provider::<Script>().is_some())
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
    fn model_ref(&self, _: Seal) -> ModelRef {
        ModelRef::Ready(self.clone())
    }
}

#[diagnostic::do_not_recommend]
impl IntoModel for str {
    fn model_ref(&self, _: Seal) -> ModelRef {
        ModelRef::Named(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl IntoModel for String {
    fn model_ref(&self, _: Seal) -> ModelRef {
        self.as_str().model_ref(Seal)
    }
}

#[diagnostic::do_not_recommend]
impl<M: IntoModel + ?Sized> IntoModel for &M {
    fn model_ref(&self, _: Seal) -> ModelRef {
        M::model_ref(self, Seal)
    }
}

#[diagnostic::do_not_recommend]
impl<M: IntoModel + ?Sized> IntoModel for Arc<M> {
    fn model_ref(&self, _: Seal) -> ModelRef {
        M::model_ref(self, Seal)
    }
}
