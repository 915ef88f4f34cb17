//! What can be set on a contract, and the kinds of value that each option takes.

mod input;
mod limits;
mod model_ref;
mod policy;
pub(crate) mod value;

use std::borrow::{Borrow, Cow};

use schemars::Schema;

#[doc(hidden)]
pub use input::{Example, UserInput};
pub(crate) use limits::Limits;
pub use model_ref::IntoModel;
pub(crate) use model_ref::ModelRef;
pub use policy::Policy;
pub(crate) use policy::Settings;
pub use value::{Count, IntoEffort, Jitter, Number, Seconds};

use crate::tools::Toolbox;
use crate::{SchemaError, Seal, Shape};

/// The options of one `ask!`. They are checked when it starts. Those that a call site can override
/// are in `policy`, where their setters are too.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Options<'a> {
    pub(crate) policy: Policy,
    /// From the doc comment or the builder. The policy's `prompt` takes its place.
    pub(crate) instruction: Cow<'static, str>,
    pub(crate) examples: Vec<Example>,
    pub(crate) schema: Option<Result<Shape, SchemaError>>,
    pub(crate) model: Option<ModelRef>,
    pub(crate) remedy_model: Option<ModelRef>,
    pub(crate) tools: Toolbox<'a>,
    pub(crate) post_is_final: bool,
    pub(crate) accumulate_errors: bool,
    pub(crate) verbose: bool,
}

/// Each is described on [`Contract`](crate::Contract).
#[expect(clippy::return_self_not_must_use, reason = "only generated code calls these")]
impl<'a> Options<'a> {
    pub fn new(instruction: Cow<'static, str>) -> Self {
        Self { instruction, ..Self::default() }
    }

    pub fn model(self, model: impl IntoModel) -> Self {
        Self { model: Some(model.model_ref(Seal)), ..self }
    }

    pub fn remedy_model(self, model: impl IntoModel) -> Self {
        Self { remedy_model: Some(model.model_ref(Seal)), ..self }
    }

    pub fn schema(self, schema: impl Borrow<Schema>) -> Self {
        Self { schema: Some(Shape::new(schema.borrow())), ..self }
    }

    pub fn examples(self, examples: Vec<Example>) -> Self {
        Self { examples, ..self }
    }

    pub fn tools(self, tools: Toolbox<'a>) -> Self {
        Self { tools, ..self }
    }

    pub fn post_remedy(self, is_on: bool) -> Self {
        Self { post_is_final: !is_on, ..self }
    }

    pub fn accumulate_errors(self, is_on: bool) -> Self {
        Self { accumulate_errors: is_on, ..self }
    }

    pub fn verbose(self, is_on: bool) -> Self {
        Self { verbose: is_on, ..self }
    }
}
