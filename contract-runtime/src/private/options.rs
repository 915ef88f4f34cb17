//! Reads the options that generated code borrows, so that a wrong type is blamed on a plain function.

use schemars::Schema;

use super::doc::instruction;
use crate::options::{IntoModel, Options};

#[diagnostic::on_unimplemented(
    message = "`prompt` takes a string, not `{Self}`",
    label = "give a `String` or a `&str`"
)]
pub trait Text: AsRef<str> {}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str> + ?Sized> Text for T {}

/// The `prompt` option.
pub fn text<T: Text + ?Sized>(text: &T) -> &str {
    text.as_ref()
}

/// The `schema` option, from anything that derefs to one.
pub fn schema(schema: &Schema) -> &Schema {
    schema
}

/// The `model` and `remedy_model` options.
pub fn model(model: &impl IntoModel) -> &dyn IntoModel {
    model
}

/// The defaults, with the instruction that is in `doc`.
pub fn options<'a>(doc: &'static str) -> Options<'a> {
    Options::new(instruction(doc))
}
