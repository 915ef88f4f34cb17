//! What can be set on a contract, and the kinds of value that each option takes.

mod choice;
mod input;
mod limits;
mod number;
mod policy;

use std::borrow::Cow;

pub use choice::IntoModel;
pub(crate) use choice::{Choice, SCRIPT};
#[doc(hidden)]
pub use input::{Example, Input};
pub(crate) use limits::{Limits, count};
pub use number::{Count, Jitter, Number, Seconds};
pub use policy::Policy;
pub(crate) use policy::policy_setters;

use crate::tools::Toolbox;
use crate::{SchemaError, Shape};

/// The options of one `ask!`. They are checked when it starts.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Options<'a> {
    pub(crate) policy: Policy,
    pub(crate) instruction: Cow<'static, str>,
    pub(crate) examples: Vec<Example>,
    pub(crate) schema: Option<Result<Shape, SchemaError>>,
    pub(crate) model: Option<Choice>,
    pub(crate) remedy_model: Option<Choice>,
    pub(crate) tools: Toolbox<'a>,
    pub(crate) temperature: Option<f64>,
    pub(crate) seed: Option<u64>,
    pub(crate) max_tokens: Option<i64>,
    pub(crate) post_is_final: bool,
    pub(crate) accumulate_errors: bool,
    pub(crate) verbose: bool,
}

/// The setters that the macro and the builder share, for a type that has an `options_mut`.
macro_rules! option_setters {
    () => {
        $crate::options::policy_setters!();

        fn policy_mut(&mut self) -> &mut $crate::Policy {
            &mut self.options_mut().policy
        }

        $crate::options::option_setters! {
            /// The model, unless the call site gives another.
            model(model: impl $crate::options::IntoModel) => model = Some(model.choice());
            /// The model that takes over the remedies.
            remedy_model(model: impl $crate::options::IntoModel) => remedy_model = Some(model.choice());
            /// A schema, known only at run time, which is merged with that of the answer's type.
            schema(schema: impl std::borrow::Borrow<schemars::Schema>)
                => schema = Some($crate::Shape::new(schema.borrow()));
            /// Whether a failed `post` gets a remedy. By default it does.
            post_remedy(on: bool) => post_is_final = !on;
            /// Whether remedies list earlier attempts' violations too.
            accumulate_errors(on: bool) => accumulate_errors = on;
            /// Whether prompts, replies and violations are shown on stderr.
            verbose(on: bool) => verbose = on;
        }

        $crate::options::option_setters! {
            unless None:
            /// The sampling temperature. By default none is sent.
            temperature(temperature: impl $crate::options::Number)
                => temperature.number();
            /// The first request's seed. Each remedy gets its own, derived from this one.
            seed(seed: impl Into<Option<u64>>) => seed.into();
            /// The most tokens that one reply may take.
            max_tokens(tokens: impl $crate::options::Count) => tokens.count();
        }
    };
    (unless None: $($(#[$doc:meta])* $name:ident($argument:ident: $type:ty) => $value:expr;)+) => {$(
        $(#[$doc])*
        #[must_use = "this gives a changed copy"]
        pub fn $name(mut self, $argument: $type) -> Self {
            let options = self.options_mut();
            options.$name = $value.or(options.$name);
            self
        }
    )+};
    ($($(#[$doc:meta])* $name:ident($argument:ident: $type:ty) => $field:ident = $value:expr;)+) => {$(
        $(#[$doc])*
        #[must_use = "this gives a changed copy"]
        pub fn $name(mut self, $argument: $type) -> Self {
            self.options_mut().$field = $value;
            self
        }
    )+};
}
pub(crate) use option_setters;

impl<'a> Options<'a> {
    option_setters!();

    fn options_mut(&mut self) -> &mut Self {
        self
    }

    /// The instruction, from a doc comment.
    #[must_use]
    pub fn instruction(self, instruction: &'static str) -> Self {
        Self { instruction: instruction.into(), ..self }
    }

    /// The instruction, from an expression.
    #[must_use]
    pub fn prompt(self, instruction: impl Into<String>) -> Self {
        Self { instruction: instruction.into().into(), ..self }
    }

    /// Worked examples, in place of any given earlier.
    #[must_use]
    pub fn examples(self, examples: impl IntoIterator<Item = Example>) -> Self {
        Self { examples: examples.into_iter().collect(), ..self }
    }

    /// Tools, in place of any given earlier.
    #[must_use]
    pub fn tools(self, tools: Toolbox<'a>) -> Self {
        Self { tools, ..self }
    }
}
