//! Reads each kind of option. A wrong type is then blamed on a plain function, and not on the
//! macro that writes the setters.

use schemars::Schema;

use super::doc::summary;
use crate::options::{Count, IntoModel, Jitter, Number, Options, Seconds};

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
    Options::default().instruction(summary(doc))
}

/// A whole number.
pub fn count(count: impl Count) -> Option<i64> {
    count.count()
}

/// Any number.
pub fn number(number: impl Number) -> Option<f64> {
    number.number()
}

/// A time.
pub fn seconds(time: impl Seconds) -> Option<f64> {
    time.seconds()
}

/// The `jitter` option.
pub fn jitter(jitter: impl Jitter) -> Option<(f64, f64)> {
    jitter.range()
}
