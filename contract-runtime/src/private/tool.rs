//! What `#[tool]` declares.

use std::fmt::Display;

use serde::Serialize;

use super::doc::instruction;
use super::fields::{Fields, Parameters};
use crate::model::ToolSpec;
use crate::tools::{Tool, ToolError, ToolOutput};
use crate::{BoxFuture, Shape, Violations};

/// For the type that `#[tool]` names after its function.
pub trait Declared {
    fn declared() -> &'static dyn Tool;
}

/// For a value whose path also names a `T` that is `Declared`. If the path names no value at all,
/// that is an error already, and the compiler then keeps quiet about this bound.
#[diagnostic::on_unimplemented(
    message = "a bare path in `tools` must name a `#[tool]` function",
    label = "mark the function with `#[tool]`; or, if this is a value, put `&` before it"
)]
pub trait Marked<T> {
    fn marked() -> &'static dyn Tool;
}

#[diagnostic::do_not_recommend]
impl<F, T: Declared> Marked<T> for F {
    fn marked() -> &'static dyn Tool {
        T::declared()
    }
}

/// Imported by glob, beside a path from `tools` that is imported as `__Tool`.
pub mod by_path {
    use super::{Marked, Tool};

    /// Stands in if the path names no type, so that the error is that of `Marked` and not
    /// "expected type, found function".
    pub type __Tool = Unmarked;
    pub enum Unmarked {}

    pub fn __declared<T, F: Marked<T>>(_: F) -> &'static dyn Tool {
        F::marked()
    }
}

type Output = Result<ToolOutput, ToolError>;

/// Reads the arguments, and gives the call that has yet to run.
type Start = fn(&Fields) -> Result<BoxFuture<'static, Output>, Violations>;

pub struct DeclaredTool {
    spec: ToolSpec,
    defect: Option<String>,
    start: Start,
}

impl DeclaredTool {
    pub fn new(
        name: &str,
        doc: &str,
        parameters: Parameters,
        idempotent: bool,
        start: Start,
    ) -> Self {
        let shape = Shape::derived(&parameters.into_schema());
        let defect = shape.as_ref().err().map(ToString::to_string);
        let mut spec =
            ToolSpec::new(name, instruction(doc), shape.unwrap_or_else(|_| Shape::any()));
        spec.idempotent = idempotent;
        Self { spec, defect, start }
    }
}

impl Tool for DeclaredTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn call<'a>(&'a self, arguments: &'a str) -> BoxFuture<'a, Result<String, ToolError>> {
        Box::pin(async move { Ok(self.call_with_media(arguments).await?.text) })
    }

    fn call_with_media<'a>(&'a self, arguments: &'a str) -> BoxFuture<'a, Output> {
        let started = Fields::parse(arguments).and_then(|fields| (self.start)(&fields));
        started.unwrap_or_else(|why| Box::pin(async { Err(ToolError::BadArguments(why)) }))
    }

    fn defect(&self) -> Option<&str> {
        self.defect.as_deref()
    }
}

#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "return a `Result<T, E>`, where `T` implements `Serialize` and `E` implements `Display`"
)]
pub trait ToolReturn {
    fn into_output(self) -> Output;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize, E: Display> ToolReturn for Result<T, E> {
    fn into_output(self) -> Output {
        ToolOutput::of(self)
    }
}

/// What the model sees of a tool's result.
pub fn tool_output(result: impl ToolReturn) -> Output {
    result.into_output()
}

/// An argument such as `&[&str]`, from the list that owns it.
pub fn borrow_each<T: ?Sized>(list: &[Box<T>]) -> Vec<&T> {
    list.iter().map(|element| &**element).collect()
}
